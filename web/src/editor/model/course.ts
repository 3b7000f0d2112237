import { anchoredFrames, straightBox } from "./straight";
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

/**
 * `path` is the newest that the tracker has sent, and `current` says whether it was made for the track as
 * it now is. Until that one comes, an older path stands in between keys that it passes through, so a box
 * does not jump when it is accepted. Straight lines fill the rest.
 */
export function courseOf(track: Track, frames: number, path: Path | undefined, current: boolean): Course {
  const onPath = (key: KeyFrame) =>
    key.box.every((side, i) => Math.abs(side - (path?.boxes[key.frame]?.[i] ?? Infinity)) < SAME_SIDE);
  const course = new Array<Sighting | undefined>(frames).fill(undefined);
  for (const anchored of anchoredFrames(track, frames)) {
    const { frame, before, after } = anchored;
    const row = path?.boxes[frame];
    if (before.frame === frame) {
      course[frame] = { box: before.box, source: "key", confidence: 1 };
    } else if (row && (current || (onPath(before) && onPath(after)))) {
      const source = current ? "tracked" : "provisional";
      course[frame] = { box: row.slice(0, 4) as Box, source, confidence: row[4]! };
    } else {
      course[frame] = { box: straightBox(anchored), source: "provisional", confidence: 0 };
    }
  }
  return course;
}
