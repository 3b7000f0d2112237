import { clamp } from "../../editor/model/boxes";
import type { Outline, Track } from "./types";

type Span = Pick<Track, "first_segment" | "last_segment">;

/** The number of the last segment that starts on or before a frame of the video. */
export function segmentAt({ first_frames }: Outline, frame: number): number {
  let [low, high] = [0, first_frames.length - 1];
  while (low < high) {
    const middle = Math.ceil((low + high) / 2);
    if (first_frames[middle]! <= frame) low = middle;
    else high = middle - 1;
  }
  return low;
}

export function lastFrameOf({ first_frames, frames }: Outline, segment = frames.length - 1): number {
  return first_frames[segment]! + frames[segment]! - 1;
}

/** The numbers of the segments that contain a frame: two in an overlap, otherwise one. */
export function segmentsOn(outline: Outline, frame: number): number[] {
  const segment = segmentAt(outline, frame);
  return segment > 0 && lastFrameOf(outline, segment - 1) >= frame ? [segment - 1, segment] : [segment];
}

/**
 * Finds the border nearest to `frame` at which `earlier` could continue as `later`. Returns the number of the
 * segment that starts there, or undefined if there is none.
 */
export function borderNear(outline: Outline, frame: number, earlier: Span, later: Span): number | undefined {
  const [least, most] = [earlier.first_segment + 1, later.last_segment];
  if (least > most) return undefined;
  const segment = segmentAt(outline, frame);
  const [behind, ahead] = [outline.first_frames[segment]!, outline.first_frames[segment + 1] ?? Infinity];
  return clamp(frame - behind <= ahead - frame ? segment : segment + 1, least, most);
}

export function shareNoSegment(one: Span, other: Span): boolean {
  return one.last_segment < other.first_segment || other.last_segment < one.first_segment;
}

/** The first and last frame of each run of finished segments. */
export function finishedRuns(outline: Outline): [number, number][] {
  const runs: [number, number][] = [];
  outline.finished.forEach((finished, segment) => {
    if (!finished) return;
    if (!outline.finished[segment - 1]) runs.push([outline.first_frames[segment]!, 0]);
    runs.at(-1)![1] = lastFrameOf(outline, segment);
  });
  return runs;
}
