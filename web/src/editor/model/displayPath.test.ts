import { expect, test } from "vitest";
import { BOX, trackWith } from "../testing";
import { withKey } from "./edits";
import { Paths } from "./paths";
import { split } from "./splitJoin";
import type { Box, Path } from "./types";

const at = (frame: number): Box => [BOX[0] + frame * frame, BOX[1], BOX[2] + frame * frame, BOX[3]];
const track = trackWith("1", [0]);

function tracked(reach = 10, madeFor = track) {
  const paths = new Paths(10);
  const boxes = Array.from({ length: 10 }, (_, frame) => (frame < reach ? [...at(frame), 0.9] : null));
  paths.receive(
    [{ track: "1", version: "v", complete: reach === 10, boxes, suggestions: [], absences: [] } as Path],
    [madeFor],
  );
  return paths;
}

test("frames that the tracker has yet to reach are provisional", () => {
  const displayPath = tracked(3).displayPath(track);
  expect(displayPath.slice(0, 4).map((one) => one!.source)).toEqual([
    "key",
    "tracked",
    "tracked",
    "provisional",
  ]);
  expect(displayPath[2]!.box).toEqual(at(2));
});

test("an accepted box leaves the path where it was, marked provisional", () => {
  const displayPath = tracked().displayPath(withKey(track, 4, at(4)));
  expect([displayPath[2], displayPath[8]]).toMatchObject([
    { box: at(2), source: "provisional" },
    { box: at(8), source: "provisional" },
  ]);
});

test("a corrected box turns only its own gaps into straight lines", () => {
  const displayPath = tracked().displayPath(withKey(withKey(track, 4, at(4)), 8, at(4)));
  expect([displayPath[2]!.box, displayPath[6]!.box, displayPath[9]!.box]).toEqual([at(2), at(4), at(4)]);
});

test("an edit leaves the stretches beyond the next key frames solid and in place", () => {
  const keyed = [3, 6].reduce((one, frame) => withKey(one, frame, at(frame)), track);
  const displayPath = tracked(10, keyed).displayPath(withKey(keyed, 0, at(9)));
  expect(displayPath.map((one) => one!.source[0]).join("")).toBe("kppkttkttt");
  expect(displayPath.slice(3).map((one) => one!.box)).toEqual([3, 4, 5, 6, 7, 8, 9].map(at));
});

test("the second part of a split shows the boxes that it had", () => {
  const keyed = [3, 6].reduce((one, frame) => withKey(one, frame, at(frame)), track);
  const paths = tracked(10, keyed);
  const [, late] = split(
    keyed,
    3,
    () => "2",
    (one) => paths.displayPath(one),
  )!;
  const displayPath = paths.displayPath(late);
  expect(displayPath.slice(3).map((one) => one!.box)).toEqual([3, 4, 5, 6, 7, 8, 9].map(at));
});

test("a label, an attribute or occlusion keeps the path", () => {
  const described = { ...track, label: "bus", attributes: { parked: [{ frame: 2, value: true }] } };
  expect(tracked().complete([described])).toBe(true);
  expect(tracked().complete([{ ...track, occluded: [{ frame: 2, value: true }] }])).toBe(true);
});
