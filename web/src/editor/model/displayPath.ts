import { geometryKey } from "./equality";
import { contains, keysIn, type Span } from "./spans";
import { type FrameBetweenKeys, framesBetweenKeys, straightBox } from "./straight";
import type { Box, KeyFrame, Path, Track } from "./types";

/** The box that the editor shows for a track on one frame. A provisional one is not what will be exported. */
export interface DisplayBox {
  box: Box;
  /** An anchor's is "tracked", since no person placed it. */
  source: "key" | "tracked" | "provisional";
  /** From 0 to 1. It is 1 on a key frame, and 0 on a straight line. */
  confidence: number;
}

/** A track's shown boxes, indexed by frame. Undefined where it is outside. */
export type DisplayPath = readonly (DisplayBox | undefined)[];

const SIDE_TOLERANCE = 0.05; // pixels: paths travel as rounded float32

/** A path, with the track that it was made for. */
export interface ReceivedPath {
  track: Track;
  path: Path;
}

function liesOn(path: Path | undefined, { frame, box }: KeyFrame): boolean {
  return box.every((side, i) => Math.abs(side - (path?.boxes[frame]?.[i] ?? Infinity)) < SIDE_TOLERANCE);
}

/**
 * Whether an old path is still valid on a stretch of `track`. As on the server, it is if it has a box on
 * every frame there, and was made for the same key frames there, apart from new anchors that lie on it.
 */
function isValidOn({ track: old, path }: ReceivedPath, track: Track, stretch: Span): boolean {
  const [were, are] = [keysIn(old, stretch), keysIn(track, stretch)];
  const isAmong = (keys: KeyFrame[], key: KeyFrame) =>
    keys.some(
      ({ frame, box, anchor }) =>
        frame === key.frame && !anchor === !key.anchor && box.every((side, i) => side === key.box[i]),
    );
  return (
    were.every((key) => isAmong(are, key)) &&
    are.every((key) => isAmong(were, key) || (key.anchor && liesOn(path, key))) &&
    path.boxes.slice(stretch.first, stretch.last + 1).every(Boolean)
  );
}

/**
 * The boxes to show for `track` on each of the job's `frames`. `own` is its newest path, which is final on
 * every stretch that has not been edited since. On an edited stretch, a path that passes through the key
 * frames is shown as provisional, so that a box does not jump when it is accepted. After a split, a join or
 * a swap, that path is one of the `others`. Linear interpolation fills the rest.
 */
export function displayPathOf(
  track: Track,
  frames: number,
  own?: ReceivedPath,
  others: readonly ReceivedPath[] = [],
): DisplayPath {
  const current = !!own && geometryKey(own.track) === geometryKey(track);
  const onPath = (key: KeyFrame) => liesOn(own?.path, key);
  const sourceOf = ({ before, after, stretch }: FrameBetweenKeys) => {
    if (own && (current || isValidOn(own, track, stretch))) return { path: own.path, final: true };
    const other = contains(stretch, before.frame) && others.find((one) => isValidOn(one, track, stretch));
    return {
      path: other ? other.path : onPath(before) && onPath(after) ? own?.path : undefined,
      final: false,
    };
  };
  const sources = new Map<number, ReturnType<typeof sourceOf>>(); // by the stretch's first frame

  const displayPath = new Array<DisplayBox | undefined>(frames).fill(undefined);
  for (const between of framesBetweenKeys(track, frames)) {
    const { frame, before, stretch } = between;
    if (before.frame === frame) {
      displayPath[frame] = before.anchor
        ? { box: before.box, source: "tracked", confidence: own?.path.boxes[frame]?.[4] ?? 0 }
        : { box: before.box, source: "key", confidence: 1 };
      continue;
    }
    if (!sources.has(stretch.first)) sources.set(stretch.first, sourceOf(between));
    const { path, final } = sources.get(stretch.first)!;
    const row = path?.boxes[frame];
    displayPath[frame] = row
      ? { box: row.slice(0, 4) as Box, source: final ? "tracked" : "provisional", confidence: row[4]! }
      : { box: straightBox(between), source: "provisional", confidence: 0 };
  }
  return displayPath;
}
