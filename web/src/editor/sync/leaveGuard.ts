let reasonToStay: () => string | undefined = () => undefined;

/** Makes the browser ask before the page is left, whenever `unfinished` returns a reason to stay. */
export function guardLeaving(unfinished: () => string | undefined): void {
  reasonToStay = unfinished;
  addEventListener("beforeunload", (event) => void (reasonToStay() && event.preventDefault()));
}

/**
 * Asks whether to leave, if there is a reason to stay. Call it before changing the URL and reloading: the
 * browser's own prompt does not report its answer, so a person who stayed would be left at another job's URL.
 */
export function mayLeave(): boolean {
  const reason = reasonToStay();
  if (reason && !confirm(`${reason} Leave this page?`)) return false;
  reasonToStay = () => undefined;
  return true;
}
