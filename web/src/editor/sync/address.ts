import { mayLeave } from "./leaveGuard";

// Our own links keep their secrets after the "#", which browsers do not send. Markets add theirs as a query.
const fragment = new URLSearchParams(location.hash.slice(1));
const query = new URLSearchParams(location.search);
const [worker, assignment] = [query.get("workerId"), query.get("assignmentId")];

/** The parameters in the page's URL. */
export const address = {
  invitation: fragment.get("invitation"),
  worker: fragment.get("worker"),
  signedOut: fragment.has("signed-out"),
  /** One of a worker's own jobs, in place of the one in hand. */
  job: fragment.get("job"),
  segment: fragment.get("segment"),
  link: fragment.get("link"),
  frame: fragment.has("frame") ? parseInt(fragment.get("frame")!) || 0 : null,
  practice: fragment.has("practice"),
  listing: query.get("listing"),
  /** Null while a market's worker is only looking at the task. */
  claim: worker && assignment && assignment !== "ASSIGNMENT_ID_NOT_AVAILABLE" ? { worker, assignment } : null,
};

/** Writes the fragment to the URL. It keeps `history.state`, which `storage` may be using. */
function rewrite(): void {
  history.replaceState(history.state, "", `#${fragment}`);
}

export function removeFromAddress(name: "link" | "frame"): void {
  fragment.delete(name);
  rewrite();
}

/**
 * Reloads the page when the fragment changes. If the person chooses to stay, the old fragment is put back.
 */
export function followAddress(): void {
  addEventListener("hashchange", () => (mayLeave() ? location.reload() : rewrite()));
}

/** Opens another of a worker's jobs, which `which` names. With nothing, it is the one in hand or the next. */
function switchTo(which: Record<string, string>): void {
  if (!mayLeave()) return;
  for (const name of ["practice", "job", "frame"]) fragment.delete(name);
  for (const [name, value] of Object.entries(which)) fragment.set(name, value);
  rewrite();
  location.reload();
}

export const switchToPractice = (practice: boolean) => switchTo(practice ? { practice: "1" } : {});
export const switchToJob = (job: string, frame: number) => switchTo({ job, frame: String(frame) });
export const switchToCurrentJob = () => switchTo({});

/** Reloads the page without its link, which the next person at this computer must not find. */
export function leaveSignedOut(): void {
  history.replaceState(null, "", "#signed-out");
  location.reload();
}
