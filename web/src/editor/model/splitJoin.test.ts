import fc from "fast-check";
import { expect, test } from "vitest";
import { trackWith } from "../testing";
import { withAttribute } from "./edits";
import { Paths } from "./paths";
import { outsideFor, placedKeys } from "./spans";
import { join, type Shown, split, swap } from "./splitJoin";
import type { Box, Path, Track } from "./types";

const FRAMES = 16;
const cuts = fc.nat(FRAMES - 1);
const at = (id: string, frame: number): Box => [frame ** 2, 50 * Number(id), frame ** 2 + 9, 200];

/** Any mix of frames that are outside, tracked, key frames and anchors. */
const tracks = (id: string) =>
  fc
    .array(fc.constantFrom(..."ootttttka"), { minLength: FRAMES, maxLength: FRAMES })
    .filter((kinds) => kinds.includes("k"))
    .map((kinds) => {
      const keys = kinds.flatMap((kind, frame) =>
        "ka".includes(kind) ? [{ frame, box: at(id, frame), anchor: kind === "a" }] : [],
      );
      const visible = kinds.map((kind) => kind !== "o");
      return trackWith(id, [], { keys, outside: outsideFor(visible, keys) });
    });

/** Shows boxes as the editor does, when these tracks have their paths and no newer one has come. */
function showing(...tracked: Track[]): Shown {
  const paths = new Paths(FRAMES);
  const pathOf = (track: Track) => ({
    ...{ track: track.id, version: "v", complete: true, suggestions: [], absences: [] },
    boxes: paths.displayPath(track).map((one, frame) => (one ? [...at(track.id, frame), 0.9] : null)),
  });
  paths.receive(tracked.map(pathOf) as Path[], tracked);
  return (track) => paths.displayPath(track);
}

const boxes = (shown: Shown, track: Track) => shown(track).map((one) => one?.box);
const placed = (...all: Track[]) => all.flatMap((track) => placedKeys(track, FRAMES)).length;

test("a split moves no box, and places no key frame", () => {
  fc.assert(
    fc.property(tracks("1"), cuts, (track, cut) => {
      const shown = showing(track);
      const before = boxes(shown, track);
      const parts = split(track, cut, () => "2", shown);
      expect(!!parts).toBe(before.slice(0, cut).some(Boolean) && before.slice(cut).some(Boolean));
      if (!parts) return;
      expect(parts.map((part) => boxes(shown, part))).toEqual([
        before.with(cut, undefined).fill(undefined, cut),
        [...before].fill(undefined, 0, cut),
      ]);
      expect(placed(...parts)).toBe(placed(track));
    }),
  );
});

test("a join moves no box", () => {
  fc.assert(
    fc.property(tracks("1"), tracks("2"), (a, b) => {
      const shown = showing(a, b);
      const wanted = boxes(shown, b).map((box, frame) => box ?? boxes(shown, a)[frame]);
      expect(boxes(shown, join(a, b, shown, b))).toEqual(wanted);
    }),
  );
});

test("a swap exchanges the later boxes, moves none, and places no key frame", () => {
  fc.assert(
    fc.property(tracks("1"), tracks("2"), cuts, (a, b, cut) => {
      const shown = showing(a, b);
      const [first, second] = [boxes(shown, a), boxes(shown, b)];
      const swapped = swap(a, b, cut, shown);
      fc.pre(!!swapped);
      expect(swapped!.map((one) => boxes(shown, one))).toEqual([
        [...first.slice(0, cut), ...second.slice(cut)],
        [...second.slice(0, cut), ...first.slice(cut)],
      ]);
      expect(placed(...swapped!)).toBe(placed(a, b));
    }),
  );
});

test("an attribute stays with its object across a swap, and a later change goes with the boxes", () => {
  const a = withAttribute(trackWith("1", [0]), "kind", 0, "van");
  const b = withAttribute(withAttribute(trackWith("2", [0]), "kind", 0, "taxi"), "kind", 9, "bus");
  const kinds = swap(a, b, 5, showing())!.map((one) => one.attributes.kind!.map(({ value }) => value));
  expect(kinds).toEqual([["van", "bus"], ["taxi"]]);
});
