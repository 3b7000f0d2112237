import type { Change, Track } from "./types";

// Tracks are never changed in place, so the text made from one stays true.
function remembered(describe: (track: Track) => unknown): (track: Track) => string {
  const texts = new WeakMap<Track, string>();
  return (track) => {
    if (!texts.has(track)) texts.set(track, JSON.stringify(describe(track)));
    return texts.get(track)!;
  };
}

const pairs = (timeline: readonly Change[]) => timeline.map(({ frame, value }) => [frame, value]);

/** Equal for two tracks exactly when they have the same path. */
export const geometryText = remembered((track) => [
  track.keys.map(({ frame, box }) => [frame, box]),
  pairs(track.outside),
  pairs(track.occluded),
]);

const wholeText = remembered((track) => [
  geometryText(track),
  track.label,
  Object.keys(track.attributes)
    .sort()
    .map((id) => [id, pairs(track.attributes[id]!)]),
]);

/** Null and undefined stand for a track that does not exist. */
export function sameTrack(a: Track | null | undefined, b: Track | null | undefined): boolean {
  return a && b ? a === b || wholeText(a) === wholeText(b) : !a && !b;
}
