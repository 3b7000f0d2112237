import { expect, test } from "vitest";
import vectors from "../../../../tests/vectors/straight_paths.json";
import { trackWith } from "../testing";
import { displayPathOf } from "./displayPath";
import type { KeyFrame } from "./types";

test.each(vectors)("$name", ({ keys, outside, frames, boxes }) => {
  const track = trackWith("1", [], { keys: keys as KeyFrame[], outside });
  expect(displayPathOf(track, frames).map((displayBox) => displayBox?.box ?? null)).toEqual(boxes);
});
