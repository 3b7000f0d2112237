import { clamp, type Size } from "../model/boxes";
import type { Box } from "../model/types";

export const TAG_HEIGHT = 17;

const apart = (a: Box, b: Box) => a[2] <= b[0] || b[2] <= a[0] || a[3] <= b[1] || b[3] <= a[1];

/**
 * Where a tag of this width can lie at a corner of its box, on the stage and clear of the tags that are
 * `taken`. It is `gap` above or below the box, or else inside it. Undefined if there is no room.
 */
export function placeTag(
  [left, top, right, bottom]: Box,
  width: number,
  gap: number,
  stage: Size,
  taken: readonly Box[],
): Box | undefined {
  const rows = [top - TAG_HEIGHT - gap, bottom + gap].filter((y) => y >= 0 && y + TAG_HEIGHT <= stage.height);
  rows.push(...[top, bottom - TAG_HEIGHT].map((y) => clamp(y, 0, stage.height - TAG_HEIGHT)));
  const columns = [left - 1, right + 1 - width].map((x) => clamp(x, 0, stage.width - width));
  return rows
    .flatMap((y) => columns.map((x): Box => [x, y, x + width, y + TAG_HEIGHT]))
    .find((place) => taken.every((other) => apart(place, other)));
}
