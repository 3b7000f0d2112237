import { expect, test } from "vitest";
import vectors from "../../../../tests/vectors/straight_paths.json";
import { trackWith } from "../testing";
import { courseOf } from "./course";
import type { KeyFrame } from "./types";

test.each(vectors)("$name", ({ keys, outside, frames, boxes }) => {
  const track = trackWith("1", [], { keys: keys as KeyFrame[], outside });
  expect(courseOf(track, frames).map((sighting) => sighting?.box ?? null)).toEqual(boxes);
});
