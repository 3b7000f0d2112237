/** The other tracks that a crop shows. */

import { area, centre, overlap } from "../model/boxes";
import type { Box, Track } from "../model/types";
import type { Workspace } from "../workspace";
import type { Tile } from "./tiles";

export const SAME_BOX = 0.5; // IoU
const MOST_UNLIKE = 1.2;

interface Neighbour {
  track: Track;
  box: Box;
}

/** The distance of two boxes in their own sizes, plus the logarithm of the ratio of their areas. */
function unlikeness(a: Box, b: Box): number {
  const [from, to] = [centre(a), centre(b)];
  return (
    Math.hypot(to.x - from.x, to.y - from.y) / Math.sqrt(area(a)) + Math.abs(Math.log(area(a) / area(b)))
  );
}

/** The boxes of the same label that could be the crop's object, the likeliest first. */
function neighbours(work: Workspace, { track, frame, shown, gap }: Tile): Neighbour[] {
  const own = shown?.box ?? gap!.expected;
  return work.tracks.value
    .flatMap((other) => {
      const box = other !== track && other.label === track.label && work.shown(other)[frame]?.box;
      return box && unlikeness(own, box) <= MOST_UNLIKE ? { track: other, box } : [];
    })
    .sort((a, b) => unlikeness(own, a.box) - unlikeness(own, b.box));
}

/** An unchecked track that may have the object, where the crop's own track has lost it. */
export function candidateOn(work: Workspace, tile: Tile): Neighbour | undefined {
  return neighbours(work, tile).find(
    ({ track, box }) => !track.checked && !(tile.shown && overlap(box, tile.shown.box) >= SAME_BOX),
  );
}

/** The checked tracks that may have the crop's object already. */
export function doublesOn(work: Workspace, tile: Tile): Neighbour[] {
  return neighbours(work, tile).filter(
    ({ track, box }) => track.checked && (!tile.shown || overlap(box, tile.shown.box) >= SAME_BOX),
  );
}
