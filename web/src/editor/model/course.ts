import { geometryText } from "./sameness";
import { holds, keysIn, type Span } from "./spans";
import { type Anchored, anchoredFrames, straightBox } from "./straight";
import type { Box, KeyFrame, Path, Track } from "./types";

/** A track's box on one frame. A provisional one is not what will be exported. */
export interface Sighting {
  box: Box;
  source: "key" | "tracked" | "provisional";
  confidence: number;
}

/** What the editor shows of a track, frame by frame; undefined where it is outside. */
export type Course = readonly (Sighting | undefined)[];

const SAME_SIDE = 0.05; // pixels: paths travel as rounded float32

/** A path, with the track that it was made for. */
export interface Tracked {
  track: Track;
  path: Path;
}

/** The server's rule: a stretch keeps the boxes of a path that covers it and has the same key frames there. */
function keeps({ track: old, path }: Tracked, track: Track, stretch: Span): boolean {
  const [were, are] = [keysIn(old, stretch), keysIn(track, stretch)];
  const same = (key: KeyFrame, i: number) =>
    key.frame === are[i]!.frame && key.box.every((side, n) => side === are[i]!.box[n]);
  return (
    were.length === are.length &&
    were.every(same) &&
    path.boxes.slice(stretch.first, stretch.last + 1).every(Boolean)
  );
}

/**
 * `own` is the track's newest path, which is final on every stretch that has not been edited since. On the
 * rest, a path stands in if it passes through the key frames, so that a box does not jump when it is accepted.
 * After a split or a join, that is one of the `others`. Straight lines fill what is left.
 */
export function courseOf(
  track: Track,
  frames: number,
  own?: Tracked,
  others: readonly Tracked[] = [],
): Course {
  const current = !!own && geometryText(own.track) === geometryText(track);
  const onPath = (key: KeyFrame) =>
    key.box.every((side, i) => Math.abs(side - (own?.path.boxes[key.frame]?.[i] ?? Infinity)) < SAME_SIDE);
  const sourceOf = ({ before, after, stretch }: Anchored) => {
    if (own && (current || keeps(own, track, stretch))) return { path: own.path, final: true };
    const other = holds(stretch, before.frame) && others.find((one) => keeps(one, track, stretch));
    return {
      path: other ? other.path : onPath(before) && onPath(after) ? own?.path : undefined,
      final: false,
    };
  };
  const sources = new Map<number, ReturnType<typeof sourceOf>>(); // by the stretch's first frame

  const course = new Array<Sighting | undefined>(frames).fill(undefined);
  for (const anchored of anchoredFrames(track, frames)) {
    const { frame, before, stretch } = anchored;
    if (before.frame === frame) {
      course[frame] = { box: before.box, source: "key", confidence: 1 };
      continue;
    }
    if (!sources.has(stretch.first)) sources.set(stretch.first, sourceOf(anchored));
    const { path, final } = sources.get(stretch.first)!;
    const row = path?.boxes[frame];
    course[frame] = row
      ? { box: row.slice(0, 4) as Box, source: final ? "tracked" : "provisional", confidence: row[4]! }
      : { box: straightBox(anchored), source: "provisional", confidence: 0 };
  }
  return course;
}
