import { batch } from "@preact/signals";
import type { Guide } from "../guide/guide";
import { placedKeys, visibleSpans } from "../model/spans";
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

/** Seeks to the selected track's next key frame in a direction, or with none selected, to any track's. */
export function seekKey(work: Workspace, direction: Direction): void {
  const { playhead } = work;
  const from = intendedFrame(playhead);
  const [nearest] = (work.selected.value ? [work.selected.value] : work.tracks.value)
    .flatMap((track) => placedKeys(track, work.job.frames).map((key) => (key.frame - from) * direction))
    .filter((distance) => distance > 0)
    .sort((a, b) => a - b);
  if (nearest) playhead.seek(from + direction * nearest);
}

/** Selects a track, and goes to where it first appears if it is not on this frame. */
export function goTo(work: Workspace, guide: Guide, track: Track): void {
  guide.select(track);
  const first = visibleSpans(track, work.job.frames)[0]?.first;
  if (!work.displayBox(track) && first !== undefined) work.playhead.seek(first);
}

/** Selects the next object on this frame. Returns false after the last, so that Tab can move the focus on. */
export function selectNext(work: Workspace, guide: Guide, direction: Direction): boolean {
  const here = work.tracks.value.filter(
    (track) => work.displayBox(track) && !work.hidden.value.includes(track.id),
  );
  const index = here.findIndex((track) => track === work.selected.value);
  const next = index < 0 && direction < 0 ? undefined : here[index + direction];
  if (next) guide.select(next);
  return !!next;
}

export function undo(work: Workspace): void {
  const entry = !work.readOnly.value && work.history.undo();
  if (!entry) return;
  batch(() => {
    work.state.value = entry.before;
    work.playhead.seek(entry.frame);
  });
}

export function redo(work: Workspace, guide: Guide): void {
  const entry = !work.readOnly.value && work.history.redo();
  if (!entry) return;
  batch(() => {
    work.state.value = entry.after;
    work.playhead.seek(entry.frame);
    if (entry.after.steps !== entry.before.steps) guide.enter();
  });
}
