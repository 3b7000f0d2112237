import type { Change, Link, Track } from "./types";

// Tracks are never changed in place, so the text made from one stays true.
function remembered(describe: (track: Track) => unknown): (track: Track) => string {
  const texts = new WeakMap<Track, string>();
  return (track) => {
    if (!texts.has(track)) texts.set(track, JSON.stringify(describe(track)));
    return texts.get(track)!;
  };
}

const pairs = (timeline: readonly Change[]) => timeline.map(({ frame, value }) => [frame, value]);

/** All that a track's boxes depend on. */
export const geometryText = remembered((track) => [
  track.keys.map(({ frame, box }) => [frame, box]),
  pairs(track.outside),
]);

const wholeText = remembered((track) => [
  geometryText(track),
  pairs(track.occluded),
  track.label,
  [track.continues?.job, track.continues?.track],
  Object.keys(track.attributes)
    .sort()
    .map((id) => [id, pairs(track.attributes[id]!)]),
]);

/** Null and undefined stand for a track that does not exist. */
export function sameTrack(a: Track | null | undefined, b: Track | null | undefined): boolean {
  return a && b ? a === b || wholeText(a) === wholeText(b) : !a && !b;
}

/** Whether both name one earlier track. */
export function sameLink(a: Link, b: Link): boolean {
  return !!a && !!b && a.job === b.job && a.track === b.track;
}
