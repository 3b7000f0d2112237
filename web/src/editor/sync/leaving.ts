let risk: () => string | undefined = () => undefined;

/** `unfinished` says in a sentence what would stay undone if the page were left now, if anything. */
export function guardLeaving(unfinished: () => string | undefined): void {
  risk = unfinished;
  addEventListener("beforeunload", (event) => void (risk() && event.preventDefault()));
}

/**
 * For moves that change the address and then reload. The browser's own question does not tell the page
 * its answer, so a person who stayed would be left at the other job's address.
 */
export function mayLeave(): boolean {
  const reason = risk();
  if (reason && !confirm(`${reason} Leave this page?`)) return false;
  risk = () => undefined;
  return true;
}
