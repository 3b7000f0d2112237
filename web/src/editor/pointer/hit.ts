import { area, type Handle, type Point } from "../model/boxes";
import type { Box, Track } from "../model/types";
import type { Workspace } from "../workspace";

const HIT_MARGIN = 7; // CSS pixels on either side of an edge

export interface Hit {
  track: Track;
  box: Box;
  handle: Handle;
}

/**
 * Along one axis: -1 on the near edge, 1 on the far edge, 0 between them, null off the box. A small box has
 * narrower edges, so that its middle can always be grabbed.
 */
function side(at: number, near: number, far: number): -1 | 0 | 1 | null {
  if (at < near - HIT_MARGIN || at > far + HIT_MARGIN) return null;
  const inward = Math.min(HIT_MARGIN, (far - near) / 4);
  return at < near + inward ? -1 : at > far - inward ? 1 : 0;
}

/** The box under a stage point: the selected one if it is there, and otherwise the smallest. */
export function hitAt(work: Workspace, point: Point): Hit | undefined {
  const hits = work.tracks.value.flatMap((track) => {
    const box = work.displayBox(track)?.box;
    if (!box || work.hidden.value.includes(track.id)) return [];
    const [left, top, right, bottom] = work.view.toStage(box);
    const [x, y] = [side(point.x, left, right), side(point.y, top, bottom)];
    return x === null || y === null ? [] : { track, box, handle: { x, y } };
  });
  return (
    hits.find(({ track }) => track === work.selected.value && work.editable(track)) ??
    hits.sort((a, b) => area(a.box) - area(b.box))[0]
  );
}
