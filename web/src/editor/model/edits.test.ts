import fc from "fast-check";
import { expect, test } from "vitest";
import { BOX, JOB, trackWith } from "../testing";
import { displayPathOf } from "./displayPath";
import {
  isOccluded,
  isOutside,
  relabelled,
  withAttribute,
  withLink,
  withOutside,
  withPlacedKey,
  withVisible,
} from "./edits";
import { TrackNumbers } from "./trackNumbers";
import { sameTrack } from "./equality";
import { placedKeys, visibility } from "./spans";
import { join, split } from "./splitJoin";
import { changeAt, timelineOf } from "./timeline";
import type { EarlierObject, Track } from "./types";

const FRAMES = 20;
const ALL = [...Array(FRAMES).keys()];
const shown = (track: Track) => displayPathOf(track, FRAMES);
const frame = fc.nat(FRAMES - 1);
const frames = (minLength: number) =>
  fc.uniqueArray(frame, { minLength, maxLength: 5 }).map((numbers) => numbers.sort((a, b) => a - b));
const flips = fc
  .tuple(frames(0), fc.array(fc.boolean(), { minLength: 5 }))
  .map(([numbers, values]) => numbers.map((frame, i) => ({ frame, value: values[i]! })));
const tracks = fc
  .tuple(frames(1), flips, flips, flips)
  .map(([keys, outside, occluded, parked]) =>
    trackWith("1", keys, { outside, occluded, attributes: { parked } }),
  );

const meaning = (track: Track) =>
  ALL.map(
    (n) => !isOutside(track, n) && [isOccluded(track, n), !!changeAt(timelineOf(track, "parked"), n)?.value],
  );

test("showing or hiding a range touches no other frame", () => {
  fc.assert(
    fc.property(tracks, frame, frame, fc.boolean(), (track, a, b, visible) => {
      const wanted = visibility(track, FRAMES).map((seen, n) => ((n - a) * (n - b) <= 0 ? visible : seen));
      expect(visibility(withVisible(track, FRAMES, a, b, visible), FRAMES)).toEqual(wanted);
    }),
  );
});

test("splitting shares the frames out, and joining puts them together again", () => {
  fc.assert(
    fc.property(tracks, frame, (track, cut) => {
      const visible = visibility(track, FRAMES);
      fc.pre(visible.slice(0, cut).includes(true) && visible.slice(cut).includes(true));
      const [early, late] = split(track, cut, () => "2", shown)!;
      expect(meaning(early)).toEqual(meaning(track).map((state, n) => n < cut && state));
      expect(meaning(late)).toEqual(meaning(track).map((state, n) => n >= cut && state));
      const whole = join(late, early, shown);
      expect([meaning(whole), placedKeys(whole, FRAMES)]).toEqual([
        meaning(track),
        placedKeys(track, FRAMES),
      ]);
    }),
  );
});

test("a flag does not leak from one joined track into the other", () => {
  const early = trackWith("1", [0], {
    outside: [{ frame: 5, value: true }],
    occluded: [{ frame: 2, value: true }],
  });
  const whole = join(early, trackWith("2", [10]), shown);
  expect([3, 12].map((n) => isOccluded(whole, n))).toEqual([true, false]);
});

test("outside before an object's start does not hide the object", () => {
  expect(isOutside(withOutside(trackWith("1", [10]), 3, true), 10)).toBe(false);
});

test("relabelling keeps the attributes that fit the new label", () => {
  const flag = (id: string, name: string) => ({ id, name, choices: [] });
  const car = {
    id: "car",
    name: "Car",
    attributes: [flag("a", "Parked"), flag("b", "Open"), flag("c", "Lit")],
  };
  const bus = {
    id: "bus",
    name: "Bus",
    attributes: [flag("x", "Parked"), { id: "b", name: "Open", choices: ["door"] }],
  };
  const set = [{ frame: 0, value: true }];
  const track = trackWith("1", [0], { attributes: { a: set, b: set, c: set } });
  expect(relabelled(track, car, bus)).toEqual({ ...track, label: "bus", attributes: { x: set } });
});

test("an attribute may be called constructor", () => {
  const track = withAttribute(trackWith("1", [0]), "constructor", 3, true);
  expect(Object.entries(track.attributes)).toEqual([["constructor", [{ frame: 3, value: true }]]]);
});

test("an object keeps its number when others are gone, and no two share one", () => {
  const trackNumbers = new TrackNumbers(["a", "3-xyz", "3-other"]);
  expect(["3-xyz", "3-other", "a", trackNumbers.newId()].map((id) => trackNumbers.number(id))).toEqual([
    3, 4, 5, 6,
  ]);
});

const link = (track: string) => ({ job: "before", track });

test("a link to an earlier segment outlasts edits, and a split leaves it with the first part", () => {
  const track = trackWith("1", [0, 10], { continues: link("a") });
  const edited = relabelled(
    withAttribute(withVisible(track, FRAMES, 15, 19, false), "parked", 3, true),
    JOB.labels[0]!,
    { id: "bus", name: "Bus", attributes: [] },
  );
  expect(split(edited, 10, () => "2", shown)!.map((part) => part.continues)).toEqual([link("a"), undefined]);
  expect([undefined, link("b"), link("a")].map((other) => sameTrack(track, withLink(track, other)))).toEqual([
    false,
    false,
    true,
  ]);
});

test.each([
  [link("a"), link("b"), link("a")],
  [link("a"), undefined, link("a")],
  [undefined, link("b"), link("b")],
])(
  "a join of a track that continues %j and a later one that continues %j continues %j",
  (first, second, wanted) => {
    const early = trackWith("1", [0], { outside: [{ frame: 5, value: true }], continues: first });
    const late = trackWith("2", [10], { continues: second });
    expect([join(early, late, shown).continues, join(late, early, shown).continues]).toEqual([
      wanted,
      wanted,
    ]);
  },
);

test("a choice ends where the track that it is joined with left it untouched", () => {
  const early = withAttribute(withOutside(trackWith("1", [0]), 5, true), "kind", 0, "van");
  expect(timelineOf(join(early, trackWith("2", [10]), shown), "kind")).toEqual([
    { frame: 0, value: "van" },
    { frame: 10, value: null },
  ]);
});

test("a person's key frame removes the anchors within half a second, but not one that ends the span", () => {
  const keys = [0, 10, 20, 40, 99].map((frame) => ({ frame, box: BOX, anchor: frame !== 10 }));
  const placed = (frame: number) =>
    withPlacedKey(trackWith("1", [], { keys }), JOB, frame, BOX)
      .keys.map((key) => `${key.anchor ? "a" : "k"}${key.frame}`)
      .join(" ");
  expect(placed(6)).toBe("a0 k6 k10 a40 a99");
  expect(placed(99)).toBe("a0 k10 a20 a40 k99");
});

test("a member's objects have the video's ids, and new ones get ids that it has never used", () => {
  const links: Record<string, Track["continues"]> = {};
  const video = { numbers: { a: 4, "1-x": 2 }, next_number: 7 };
  const trackNumbers = new TrackNumbers(["a", "b", "1-x", "3-y", "8-z"], video, (id) => links[id]);
  expect(["a", "1-x", "8-z", "b", "3-y"].map((id) => trackNumbers.number(id))).toEqual([4, 2, 8, 9, 10]);
  trackNumbers.remember({ continues: (links.b = link("old")), id: 5 } as EarlierObject);
  expect(trackNumbers.number("b")).toBe(5);
  delete links.b;
  expect(trackNumbers.number("b")).toBe(9);
});
