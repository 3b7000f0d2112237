import type { Change, Link, Track } from "./types";

// Tracks are immutable, so each one's key is computed once.
function memoized(describe: (track: Track) => unknown): (track: Track) => string {
  const texts = new WeakMap<Track, string>();
  return (track) => {
    if (!texts.has(track)) texts.set(track, JSON.stringify(describe(track)));
    return texts.get(track)!;
  };
}

const pairs = (timeline: readonly Change[]) => timeline.map(({ frame, value }) => [frame, value]);

/**
 * A string that is equal for two tracks if their key frames and outside changes are. Paths depend on no more.
 */
export const geometryKey = memoized((track) => [
  track.keys.map(({ frame, box, anchor }) => [frame, box, !!anchor]),
  pairs(track.outside),
]);

const trackKey = memoized((track) => [
  geometryKey(track),
  pairs(track.occluded),
  track.label,
  !!track.checked,
  [track.continues?.job, track.continues?.track],
  Object.keys(track.attributes)
    .sort()
    .map((id) => [id, pairs(track.attributes[id]!)]),
]);

/** Whether two tracks have the same content, ids aside. Null and undefined mean that there is no track. */
export function sameTrack(a: Track | null | undefined, b: Track | null | undefined): boolean {
  return a && b ? a === b || trackKey(a) === trackKey(b) : !a && !b;
}

/** Whether two links point to the same earlier track. */
export function sameLink(a: Link, b: Link): boolean {
  return !!a && !!b && a.job === b.job && a.track === b.track;
}
