import { formatDateTime } from "../../ui/format";
import type { ReviewStore } from "./store";
import type { Link } from "./types";

function describe({ joined, state, earlier_track, later_track }: Link): string {
  const what = joined ? "join" : "split";
  if (state === "pending") return `A ${what} that waits for the stitcher`;
  if (state === "lapsed") return `A ${what} that no longer applies`;
  return joined ? `Joined track ${earlier_track}` : `Split track ${later_track} from ${earlier_track}`;
}

/** Lists the latest joins and splits, each with an Undo button. */
export function Links({ store }: { store: ReviewStore }) {
  function show(link: Link) {
    store.selected.value = link.later_track;
    store.videoPlayer.seek(link.frame);
  }
  return (
    <ul class="items" aria-label="Changes">
      {store.links.value.map((link) => (
        <li key={link.id} class="line">
          <button class="quiet item" onClick={() => show(link)}>
            {describe(link)}
            <small class="muted">
              {link.by} · {formatDateTime(link.created_at)}
            </small>
          </button>
          <button
            class="quiet"
            aria-busy={store.busy}
            onClick={() => store.runExclusive(() => store.undo(link.id))}
          >
            Undo
          </button>
        </li>
      ))}
      {!store.links.value.length && (
        <li class="muted none">Joins and splits are listed here, and can be undone.</li>
      )}
    </ul>
  );
}
