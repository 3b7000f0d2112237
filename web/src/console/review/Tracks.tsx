import { useComputed } from "@preact/signals";
import { colourOf } from "../../editor/model/roster";
import { Dialog } from "../../ui/Dialog";
import { Form } from "../../ui/Form";
import type { Desk } from "./desk";
import { COMMANDS, splitPlace } from "./keys";
import { borderNear } from "./outline";
import type { Track } from "./types";

function span({ first_segment, last_segment }: Track): string {
  const [first, last] = [first_segment + 1, last_segment + 1];
  return first === last ? `segment ${first}` : `segments ${first}–${last}`;
}

/** Those of the segment at the playhead. Picking one that is not in the picture goes to where it is. */
export function Tracks({ desk }: { desk: Desk }) {
  function pick(track: Track) {
    const { first, player } = desk.projector.clip.value!;
    if (!track.boxes[player.frame.value]) desk.projector.seek(first + track.boxes.findIndex(Boolean));
    desk.pick(track);
  }
  return (
    <ul class="items" aria-label="Tracks">
      {desk.tracks.value.map((track) => (
        <li key={track.id} aria-current={track.id === desk.selected.value || undefined}>
          <button class="quiet item" onClick={() => pick(track)}>
            <Named desk={desk} track={track} />
          </button>
        </li>
      ))}
      {!desk.tracks.value.length && <li class="muted none">This segment has no tracks.</li>}
    </ul>
  );
}

function Named({ desk, track }: { desk: Desk; track: Track }) {
  return (
    <span class="line">
      <span class="swatch" style={{ background: colourOf(track.id) }} />
      {desk.name(track)} <small class="muted">{span(track)}</small>
    </span>
  );
}

export function Selected({ desk }: { desk: Desk }) {
  const track = desk.track.value;
  const border = useComputed(() => splitPlace(desk)).value;
  return (
    <section aria-label="Selected track">
      {track ? (
        <Named desk={desk} track={track} />
      ) : (
        <span class="muted">Click a box to join or split its track.</span>
      )}
      <div class="choices">
        <button disabled={!track} onClick={() => COMMANDS.join.run(desk)}>
          Join with… <kbd>M</kbd>
        </button>
        <button
          disabled={border === undefined}
          aria-busy={desk.busy}
          onClick={() => COMMANDS.split.run(desk)}
        >
          {border === undefined ? "Split" : `Split at segment ${border + 1}`}
        </button>
      </div>
    </section>
  );
}

/** Two tracks of one segment cannot be one object there. They can have been mixed up at a border. */
export function Entangled({ desk, pair }: { desk: Desk; pair: [Track, Track] }) {
  const [earlier, later] = [...pair].sort((a, b) => a.first_segment - b.first_segment) as [Track, Track];
  const border = borderNear(desk.outline.value, desk.projector.frame.peek(), earlier, later);
  const close = () => void (desk.entangled.value = null);
  const advice = (
    <p>
      Both are in segment {later.first_segment + 1}. If they are one object there, choose Correct and join
      them in the editor.
    </p>
  );
  return (
    <Dialog title={`Join ${desk.name(earlier)} and ${desk.name(later)}?`} onClose={close}>
      {border === undefined ? (
        <Form action="Close" onSubmit={async () => close()}>
          {advice}
        </Form>
      ) : (
        <Form
          action={`Join at segment ${border + 1}`}
          onCancel={close}
          onSubmit={() => desk.join(earlier.id, later.id, border).then(close)}
        >
          {advice}
          <p>
            If they were mixed up at a border, {desk.name(earlier)} can go on as {desk.name(later)} from
            segment {border + 1}. Their other parts become tracks of their own.
          </p>
        </Form>
      )}
    </Dialog>
  );
}
