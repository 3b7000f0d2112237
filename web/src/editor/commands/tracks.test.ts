import { expect, test } from "vitest";
import { visibleSpans } from "../model/spans";
import type { Box, Label } from "../model/types";
import { testEditor, BOX, trackWith } from "../testing";
import { undo } from "./navigation";
import { joinWith, relabel } from "./tracks";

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
