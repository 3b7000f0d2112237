import fc from "fast-check";
import { expect, test } from "vitest";
import type { Box } from "../model/types";
import { placeTag } from "./tags";

const STAGE = { width: 300, height: 200 };
const boxes = fc
  .tuple(fc.nat(290), fc.nat(190), fc.nat(400), fc.nat(400))
  .map(([x, y, width, height]): Box => [x - 20, y - 20, x + width, y + height]);

test("tags lie on the stage and never cover each other, and the first always has room", () => {
  const property = fc.property(fc.array(boxes, { minLength: 30, maxLength: 30 }), (all) => {
    const taken: Box[] = [];
    for (const box of all) {
      const place = placeTag(box, 60, 1, STAGE, taken);
      if (!taken.length) expect(place).toBeDefined();
      if (!place) continue;
      const [left, top, right, bottom] = place;
      expect(left >= 0 && top >= 0 && right <= STAGE.width && bottom <= STAGE.height).toBe(true);
      const across = (other: Box) => Math.min(right, other[2]) - Math.max(left, other[0]);
      const down = (other: Box) => Math.min(bottom, other[3]) - Math.max(top, other[1]);
      expect(taken.filter((other) => across(other) > 0 && down(other) > 0)).toEqual([]);
      taken.push(place);
    }
  });
  fc.assert(property, { seed: 1, numRuns: 30 });
});
