import { mayLeave } from "./leaveGuard";

// Our own links keep their secrets after the "#", which browsers do not send. Markets add theirs as a query.
const fragment = new URLSearchParams(location.hash.slice(1));
const query = new URLSearchParams(location.search);
const [worker, assignment] = [query.get("workerId"), query.get("assignmentId")];

/** The parameters in the page's URL. */
export const address = {
  invitation: fragment.get("invitation"),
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

export function switchToPractice(practice: boolean): void {
  if (!mayLeave()) return;
  if (practice) fragment.set("practice", "1");
  else fragment.delete("practice");
  rewrite();
  location.reload();
}
