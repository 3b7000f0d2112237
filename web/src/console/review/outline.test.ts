import { expect, test } from "vitest";
import { borderNear, finishedRuns, segmentAt, segmentsOn } from "./outline";

// A cut lies before the last segment.
const outline = {
  ids: ["a", "b", "c", "d"],
  first_frames: [10, 100, 190, 290],
  frames: [100, 100, 100, 50],
  finished: [true, true, false, true],
  gold: [],
  excluded: [],
  partial: [],
};
const span = (first_segment: number, last_segment: number) => ({ first_segment, last_segment });

test("a frame belongs to the last segment that has begun, and in an overlap to two", () => {
  expect([0, 10, 99, 100, 289, 290, 999].map((frame) => segmentAt(outline, frame))).toEqual([
    0, 0, 0, 1, 2, 3, 3,
  ]);
  expect([99, 109, 110, 290].map((frame) => segmentsOn(outline, frame))).toEqual([[0], [0, 1], [1], [3]]);
});

test("the nearest border is one that both tracks reach", () => {
  expect([20, 140, 150, 330].map((frame) => borderNear(outline, frame, span(0, 3), span(0, 3)))).toEqual([
    1, 1, 2, 3,
  ]);
  expect(borderNear(outline, 330, span(0, 1), span(0, 1))).toBe(1);
  expect(borderNear(outline, 140, span(1, 1), span(1, 1))).toBeUndefined();
});

test("finished segments run together", () => {
  expect(finishedRuns(outline)).toEqual([
    [10, 199],
    [290, 339],
  ]);
});
