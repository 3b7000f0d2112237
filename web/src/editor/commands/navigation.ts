import { batch } from "@preact/signals";
import type { Guide } from "../guide/guide";
import { usedKeys, visibleSpans } from "../model/spans";
import type { Direction, Track } from "../model/types";
import { intendedFrame } from "../video/playhead";
import type { Workspace } from "../workspace";

export function togglePlay(work: Workspace): void {
  if (work.playhead.playing.value) work.playhead.pause();
  else {
    const from = work.playhead.destination.value;
    work.playhead.play(work.lastFrame, from === work.lastFrame ? 0 : from);
  }
}

/** The selected track's next key frame, or with none selected, any track's. */
export function seekKey(work: Workspace, direction: Direction): void {
  const { playhead } = work;
  const from = intendedFrame(playhead);
  const [nearest] = (work.selected.value ? [work.selected.value] : work.tracks.value)
    .flatMap((track) => usedKeys(track, work.job.frames).map((key) => (key.frame - from) * direction))
    .filter((distance) => distance > 0)
    .sort((a, b) => a - b);
  if (nearest) playhead.seek(from + direction * nearest);
}

/** Selects a track, and goes to where it first appears if it is not on this frame. */
export function goTo(work: Workspace, guide: Guide, track: Track): void {
  guide.select(track);
  const first = visibleSpans(track, work.job.frames)[0]?.first;
  if (!work.sighting(track) && first !== undefined) work.playhead.seek(first);
}

/** Returns false past the last object on this frame, so that Tab can move the focus on. */
export function selectNext(work: Workspace, guide: Guide, direction: Direction): boolean {
  const here = work.tracks.value.filter(
    (track) => work.sighting(track) && !work.hidden.value.includes(track.id),
  );
  const index = here.findIndex((track) => track === work.selected.value);
  const next = index < 0 && direction < 0 ? undefined : here[index + direction];
  if (next) guide.select(next);
  return !!next;
}

export function undo(work: Workspace): void {
  const act = !work.frozen.value && work.history.undo();
  if (!act) return;
  batch(() => {
    work.state.value = act.before;
    work.playhead.seek(act.frame);
  });
}

export function redo(work: Workspace, guide: Guide): void {
  const act = !work.frozen.value && work.history.redo();
  if (!act) return;
  batch(() => {
    work.state.value = act.after;
    work.playhead.seek(act.frame);
    if (act.after.agenda !== act.before.agenda) guide.enter();
  });
}
