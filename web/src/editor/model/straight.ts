import { keysIn, type Span, visibleSpans } from "./spans";
import type { Box, Geometry, KeyFrame } from "./types";

/** A visible frame, and the key frames that its box lies between. Beyond a span's keys, both are the same. */
export interface FrameBetweenKeys {
  frame: number;
  before: KeyFrame;
  after: KeyFrame;
  /** From key frame to key frame, or to the span's end where there is none. */
  stretch: Span;
}

/**
 * Yields every visible frame. A span without a key frame uses the last one before it, or else the track's
 * first.
 */
export function* framesBetweenKeys(geometry: Geometry, frames: number): Generator<FrameBetweenKeys> {
  for (const span of visibleSpans(geometry, frames)) {
    const keys = keysIn(geometry, span);
    if (!keys.length) keys.push(geometry.keys.findLast((key) => key.frame < span.first) ?? geometry.keys[0]!);
    let passed = 0;
    for (let frame = span.first; frame <= span.last; frame++) {
      if (keys[passed] && keys[passed]!.frame <= frame) passed++;
      const before = keys[Math.max(passed - 1, 0)]!;
      const after = before.frame >= frame ? before : (keys[passed] ?? before);
      const first = before.frame <= frame ? Math.max(before.frame, span.first) : span.first;
      const last = after.frame >= frame ? Math.min(after.frame, span.last) : span.last;
      yield { frame, before, after, stretch: { first, last } };
    }
  }
}

/**
 * Interpolates linearly between the key frames, as the server's `straight_path` does. Both are tested against
 * tests/vectors/straight_paths.json.
 */
export function straightBox({ frame, before, after }: FrameBetweenKeys): Box {
  if (before === after) return before.box;
  const share = (frame - before.frame) / (after.frame - before.frame);
  return before.box.map((side, i) => side + share * (after.box[i]! - side)) as Box;
}
