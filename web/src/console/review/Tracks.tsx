import { useComputed } from "@preact/signals";
import { colourOf } from "../../editor/model/trackNumbers";
import { Dialog } from "../../ui/Dialog";
import { Form } from "../../ui/Form";
import type { ReviewStore } from "./store";
import { COMMANDS, splitSegment } from "./shortcuts";
import { borderNear } from "./outline";
import type { Track } from "./types";

function span({ first_segment, last_segment }: Track): string {
  const [first, last] = [first_segment + 1, last_segment + 1];
  return first === last ? `segment ${first}` : `segments ${first}–${last}`;
}

/** Lists the current segment's tracks. Picking one that has no box on this frame seeks to its first box. */
export function Tracks({ store }: { store: ReviewStore }) {
  function pick(track: Track) {
    const { first, player } = store.videoPlayer.clip.value!;
    if (!track.boxes[player.frame.value]) store.videoPlayer.seek(first + track.boxes.findIndex(Boolean));
    store.pick(track);
  }
  return (
    <ul class="items" aria-label="Tracks">
      {store.tracks.value.map((track) => (
        <li key={track.id} aria-current={track.id === store.selected.value || undefined}>
          <button class="quiet item" onClick={() => pick(track)}>
            <TrackName store={store} track={track} />
          </button>
        </li>
      ))}
      {!store.tracks.value.length && <li class="muted none">This segment has no tracks.</li>}
    </ul>
  );
}

function TrackName({ store, track }: { store: ReviewStore; track: Track }) {
  return (
    <span class="line">
      <span class="swatch" style={{ background: colourOf(track.id) }} />
      {store.name(track)} <small class="muted">{span(track)}</small>
    </span>
  );
}

export function SelectedTrack({ store }: { store: ReviewStore }) {
  const track = store.track.value;
  const border = useComputed(() => splitSegment(store)).value;
  return (
    <section aria-label="Selected track">
      {track ? (
        <TrackName store={store} track={track} />
      ) : (
        <span class="muted">Click a box to join or split its track.</span>
      )}
      <div class="choices">
        <button disabled={!track} onClick={() => COMMANDS.join.run(store)}>
          Join with… <kbd>M</kbd>
        </button>
        <button
          disabled={border === undefined}
          aria-busy={store.busy}
          onClick={() => COMMANDS.split.run(store)}
        >
          {border === undefined ? "Split" : `Split at segment ${border + 1}`}
        </button>
      </div>
    </section>
  );
}

/**
 * Shown when two tracks that share a segment are picked for a join. They cannot be joined there, so it offers
 * to join them at the nearest border, if there is one.
 */
export function OverlapDialog({ store, pair }: { store: ReviewStore; pair: [Track, Track] }) {
  const [earlier, later] = [...pair].sort((a, b) => a.first_segment - b.first_segment) as [Track, Track];
  const border = borderNear(store.outline.value, store.videoPlayer.frame.peek(), earlier, later);
  const close = () => void (store.overlapping.value = null);
  const advice = (
    <p>
      Both are in segment {later.first_segment + 1}. If they are one object there, choose Correct and join
      them in the editor.
    </p>
  );
  return (
    <Dialog title={`Join ${store.name(earlier)} and ${store.name(later)}?`} onClose={close}>
      {border === undefined ? (
        <Form action="Close" onSubmit={async () => close()}>
          {advice}
        </Form>
      ) : (
        <Form
          action={`Join at segment ${border + 1}`}
          onCancel={close}
          onSubmit={() => store.join(earlier.id, later.id, border).then(close)}
        >
          {advice}
          <p>
            If they were mixed up at a border, {store.name(earlier)} can go on as {store.name(later)} from
            segment {border + 1}. Their other parts become tracks of their own.
          </p>
        </Form>
      )}
    </Dialog>
  );
}
