import { expect, test } from "vitest";
import { undo } from "../commands/navigation";
import { nudge, toggleListed } from "../commands/tracks";
import type { Box } from "../model/types";
import { testEditor, BOX, JOB, trackWith } from "../testing";
import { PointerMachine } from "./machine";
import type { Pointer } from "./state";

function table(mode: "free" | "fixed" = "free", box = BOX) {
  const tracks = [trackWith("1", [], { keys: [{ frame: 0, box }] })];
  const { work, guide, playhead } = testEditor({ tracks, schedule: { ...JOB.schedule, mode } });
  guide.start();
  const machine = new PointerMachine(work, guide);
  function drag([x0, y0, x1, y1]: Box, held: Partial<Pointer> = {}, meanwhile = () => {}) {
    machine.send("down", { x: x0, y: y0, ...held });
    machine.send("move", { x: (x0 + x1) / 2, y: (y0 + y1) / 2 });
    meanwhile();
    machine.send("up", { x: x1, y: y1 });
  }
  const boxes = () => work.tracks.value.flatMap((track) => track.keys.map((key) => key.box));
  return { work, playhead, machine, drag, boxes };
}

test.each([
  [100, 100, [110, 108, 200, 160]],
  [150, 100, [100, 108, 200, 160]],
  [200, 100, [100, 108, 210, 160]],
  [100, 130, [110, 100, 200, 160]],
  [150, 130, [110, 108, 210, 168]],
  [200, 130, [100, 100, 210, 160]],
  [100, 160, [110, 100, 200, 168]],
  [150, 160, [100, 100, 200, 168]],
  [200, 160, [100, 100, 210, 168]],
])("a drag from %i, %i gives %j, and is one undo step", (x, y, box) => {
  const { work, drag, boxes } = table();
  drag([x, y, x + 10, y + 8]);
  expect(boxes()).toEqual([box]);
  undo(work);
  expect(boxes()).toEqual([BOX]);
});

test("a click with a slipping hand selects, and makes no key frame", () => {
  const { work, playhead, drag, boxes } = table();
  playhead.seek(5);
  drag([150, 130, 152, 131]);
  expect([work.selected.value?.id, boxes()]).toEqual(["1", [BOX]]);
});

test("a side that is pulled past its opposite swaps with it", () => {
  const { drag, boxes } = table();
  drag([100, 130, 230, 130]);
  expect(boxes()).toEqual([[200, 100, 230, 160]]);
});

test("a tiny box can still be moved by its middle", () => {
  const { drag, boxes } = table("free", [100, 100, 106, 106]);
  drag([103, 103, 123, 103]);
  expect(boxes()).toEqual([[120, 100, 126, 106]]);
});

test("a box is drawn in any direction and cut to the picture, and a line is no box", () => {
  const { drag, boxes } = table();
  drag([400, 300, -50, 900]);
  drag([600, 50, 700, 51]);
  expect(boxes()).toEqual([BOX, [0, 300, 400, 500]]);
});

test("the draw tool takes two clicks", () => {
  const { work, drag, boxes } = table();
  work.tool.value = "draw";
  drag([150, 130, 150, 130]);
  drag([300, 200, 300, 200]);
  expect([boxes(), work.tool.value]).toEqual([[BOX, [150, 130, 300, 200]], null]);
});

test.each(["free", "fixed"] as const)("in %s mode a drag on a box moves it, and with Shift draws", (mode) => {
  const { drag, boxes } = table(mode);
  drag([150, 130, 170, 140]);
  drag([150, 130, 300, 200], { shift: true });
  expect(boxes()).toEqual([
    [120, 110, 220, 170],
    [150, 130, 300, 200],
  ]);
});

test("while the guide asks about one object, a drag on another draws the first one's box", () => {
  const { playhead, drag, boxes } = table("fixed");
  drag([500, 300, 600, 400]);
  playhead.arrive();
  drag([150, 130, 300, 200]);
  expect(boxes()).toEqual([BOX, [500, 300, 600, 400], [150, 130, 300, 200]]);
});

test("a box that is dragged or nudged into an edge keeps its size", () => {
  const { work, drag, boxes } = table();
  drag([150, 130, 10, 495]);
  expect(boxes()).toEqual([[0, 440, 100, 500]]);
  for (const by of [-10, -10, 10]) nudge(work, work.tracks.value[0]!, { x: by, y: -by }, false);
  expect(boxes()).toEqual([[10, 430, 110, 490]]);
});

test("a drag ends without effect when it is cancelled or the frame changes", () => {
  const { machine, playhead, drag, boxes } = table();
  drag([150, 130, 190, 130], {}, () => machine.cancel());
  drag([150, 130, 190, 130], {}, () => playhead.seek(7));
  expect([boxes(), machine.preview.value]).toEqual([[BOX], null]);
});

test("locked and read-only boxes stay where they are", () => {
  const { work, drag, boxes } = table();
  toggleListed(work, "locked", work.tracks.value[0]!);
  drag([150, 130, 190, 130]);
  toggleListed(work, "locked", work.tracks.value[0]!);
  work.readOnly.value = true;
  drag([150, 130, 190, 170]);
  expect(boxes()).toEqual([BOX]);
});

test("zooming keeps the point under the pointer, and panning carries it along", () => {
  const { work, drag, boxes } = table();
  work.view.zoomBy(4, { x: 150, y: 130 });
  drag([150, 130, 250, 170], { pan: true });
  expect(work.view.toSource({ x: 250, y: 170 })).toEqual({ x: 150, y: 130 });
  drag([250, 170, 290, 170]);
  expect(boxes()).toEqual([[110, 100, 210, 160]]);
});
