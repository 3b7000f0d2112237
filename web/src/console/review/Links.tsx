import { day } from "../../ui/words";
import type { Desk } from "./desk";
import type { Link } from "./types";

function describe({ joined, state, earlier_track, later_track }: Link): string {
  const what = joined ? "join" : "split";
  if (state === "pending") return `A ${what} that waits for the stitcher`;
  if (state === "lapsed") return `A ${what} that no longer applies`;
  return joined ? `Joined track ${earlier_track}` : `Split track ${later_track} from ${earlier_track}`;
}

/** The latest joins and splits. */
export function Links({ desk }: { desk: Desk }) {
  function show(link: Link) {
    desk.selected.value = link.later_track;
    desk.projector.seek(link.frame);
  }
  return (
    <ul class="items" aria-label="Changes">
      {desk.links.value.map((link) => (
        <li key={link.id} class="line">
          <button class="quiet item" onClick={() => show(link)}>
            {describe(link)}
            <small class="muted">
              {link.by} · {day(link.created_at)}
            </small>
          </button>
          <button class="quiet" aria-busy={desk.busy} onClick={() => desk.act(() => desk.undo(link.id))}>
            Undo
          </button>
        </li>
      ))}
      {!desk.links.value.length && (
        <li class="muted none">Joins and splits are listed here, and can be undone.</li>
      )}
    </ul>
  );
}
