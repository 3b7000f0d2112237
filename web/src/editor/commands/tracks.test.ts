import { expect, test } from "vitest";
import { visibleSpans } from "../model/spans";
import type { Box, Label, Path } from "../model/types";
import { testEditor, BOX, trackWith } from "../testing";
import { undo } from "./navigation";
import { deleteTrack, joinWith, relabel, trackRangeAgain } from "./tracks";

const FAR: Box = [600, 100, 700, 160];
const near = trackWith("1", [0, 20, 40], { outside: [{ frame: 50, value: true }] });
const far = trackWith("2", [], { keys: [10, 30, 60].map((frame) => ({ frame, box: FAR })) });

test.each([
  [0, { 0: BOX, 20: BOX, 40: BOX, 60: FAR }],
  [1, { 0: BOX, 10: FAR, 30: FAR, 60: FAR }],
])(
  "joining objects that are visible together asks, and takes the keys of number %i alone",
  (option, keys) => {
    const { work } = testEditor({ tracks: [near, far] });
    work.set({ selected: "1" });
    joinWith(work, far);
    expect(work.tracks.value).toEqual([near, far]);
    expect(work.choice.value!.text).toContain("Car 1 and Car 2 are both visible on frames 10 to 49");
    work.choice.value!.options[option]!.run();
    const [joined] = work.tracks.value;
    expect(Object.fromEntries(joined!.keys.map(({ frame, box }) => [frame, box]))).toEqual(keys);
    expect(visibleSpans(joined!, 100)).toEqual([{ first: 0, last: 99 }]);
    undo(work);
    expect(work.tracks.value).toEqual([near, far]);
  },
);

test("objects that are never visible together are joined without a question", () => {
  const later = trackWith("2", [50]);
  const { work } = testEditor({ tracks: [near, later] });
  work.set({ selected: "1" });
  joinWith(work, later);
  expect([work.choice.value, work.tracks.value.length]).toEqual([null, 1]);
});

const flag = (name: string) => ({ id: name, name, choices: [] });
const car: Label = { id: "car", name: "Car", attributes: ["Parked", "Lit", "Open"].map(flag) };
const bus: Label = { id: "bus", name: "Bus", attributes: [flag("Parked")] };
const set = [{ frame: 0, value: true }];

test.each(["inspector", "guide"])(
  "a new label from the %s names the values that would go, and asks",
  (from) => {
    const { work, guide, press } = testEditor({ labels: [car, bus] });
    guide.start();
    guide.drawn(BOX);
    const track = { ...work.tracks.value[0]!, attributes: { Parked: set, Lit: set } };
    work.edit(() => work.put(track));
    if (from === "guide") press("2");
    else relabel(work, track, bus);
    expect([work.tracks.value, guide.step.value.kind]).toEqual([[track], "label"]);
    expect(work.choice.value!.text).toContain("its values for Lit, so");
    work.choice.value!.options[0]!.run();
    expect(work.tracks.value).toEqual([{ ...track, label: "bus", attributes: { Parked: set } }]);
    expect(guide.step.value.kind).toBe(from === "guide" ? "follow" : "label");
    undo(work);
    expect([work.tracks.value, guide.step.value.kind]).toEqual([[track], "label"]);
  },
);

test("a new label that loses nothing is one undo step, with no question", () => {
  const { work, guide, press } = testEditor({ labels: [car, bus] });
  guide.start();
  guide.drawn(BOX);
  press("2");
  expect([work.choice.value, work.tracks.value[0]!.label, work.history.done.value.length]).toEqual([
    null,
    "bus",
    2,
  ]);
});

test("a new label for an object that continues an earlier one says what becomes of its id", () => {
  const track = trackWith("1", [0], { continues: { job: "before", track: "1" } });
  const { work } = testEditor({ labels: [car, bus], tracks: [track] });
  relabel(work, track, bus);
  expect(work.choice.value!.text).toContain("share an id only while their labels match");
  work.choice.value!.options[0]!.run();
  expect(work.tracks.value).toEqual([{ ...track, label: "bus" }]);
});

test("a cleared range keeps its two ends as key frames, loses all between, and has no gap", () => {
  const keys = [0, 20, 30, 60, 90].map((frame) => ({ frame, box: BOX, anchor: frame !== 30 }));
  const outside = [40, 50].map((frame) => ({ frame, value: frame === 40 }));
  const track = trackWith("1", [], { keys, outside });
  const { work, playhead } = testEditor({ tracks: [track] });
  for (const frame of [60, 45, 10]) {
    playhead.seek(frame);
    trackRangeAgain(work, track);
  }
  const [cleared] = work.tracks.value;
  expect(cleared!.keys.map((key) => `${key.anchor ? "a" : "k"}${key.frame}`).join()).toBe("a0,k10,k60,a90");
  expect([visibleSpans(cleared!, 100), work.tool.value]).toEqual([[{ first: 0, last: 99 }], null]);
  undo(work);
  expect(work.tracks.value).toEqual([track]);
});

test("the filter narrows the list, and only marked tracks that it lists are changed, in one step", () => {
  const tracks = [near, far, trackWith("3", [95]), trackWith("4", [97], { label: "bus" })];
  const { work } = testEditor({ labels: [car, bus], tracks });
  const { list } = work;
  const boxes = Array.from({ length: 100 }, () => [...FAR, 0.3]);
  work.paths.receive([{ track: "2", complete: true, boxes } as Path], tracks);
  const listed = (filter: typeof list.filter.value) => {
    list.filter.value = filter;
    return list.listed.value.map(({ id }) => id).join("");
  };
  expect([{ confidenceUnder: 0.4 }, { confidenceUnder: 0.2 }, { shorterThan: 6 }, {}].map(listed)).toEqual([
    "2",
    "",
    "34",
    "1234",
  ]);
  list.toggle(far);
  list.markThrough(tracks[3]!);
  expect(listed({ label: "car" })).toBe("123");
  relabel(work, list.marked.value, bus);
  expect(work.tracks.value.map(({ label }) => label)).toEqual(["car", "bus", "bus", "bus"]);
  undo(work);
  deleteTrack(work, ...list.marked.value);
  expect(work.tracks.value.map(({ id }) => id)).toEqual(["1", "4"]);
  undo(work);
  expect(work.tracks.value).toEqual(tracks);
});
