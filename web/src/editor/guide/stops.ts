import { keysIn, visibleSpans } from "../model/spans";
import type { Direction, Track } from "../model/types";

/** The first and last frames of visible spans that have no key frame. The object may not really be there. */
export function unkeyedEnds(track: Track, frames: number): number[] {
  const ends = new Set(visibleSpans(track, frames).flatMap(({ first, last }) => [first, last]));
  return [...ends].filter((frame) => !track.keys.some((key) => key.frame === frame));
}

/**
 * The frames on which the guide asks for a key frame, sorted in `direction`: each span's ends, and `interval`
 * frames after a key frame. `frames` is the job's length.
 */
export function stopsOf(track: Track, frames: number, direction: Direction, interval: number): number[] {
  const stops = unkeyedEnds(track, frames);
  for (const span of visibleSpans(track, frames)) {
    const bounds = [span.first, ...keysIn(track, span).map((key) => key.frame), span.last];
    if (direction < 0) bounds.reverse();
    bounds.slice(1).forEach((to, i) => {
      const from = bounds[i]!;
      if (Math.abs(to - from) > interval) stops.push(from + direction * interval);
    });
  }
  return stops.sort((a, b) => direction * (a - b));
}
