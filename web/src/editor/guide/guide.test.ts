import fc from "fast-check";
import { expect, test } from "vitest";
import { redo, undo } from "../commands/navigation";
import { deleteTrack } from "../commands/tracks";
import { usedKeys, visibility, visibleSpans } from "../model/spans";
import type { Job } from "../model/types";
import { testEditor, BOX, JOB, trackWith } from "../testing";
import { FINISH_KEY } from "./step";

function drawn(job: Partial<Job> = {}, frame = 0) {
  const editor = testEditor(job);
  editor.guide.start();
  editor.playhead.seek(frame);
  editor.guide.drawn(BOX);
  const track = () => editor.work.tracks.value.at(-1)!;
  const keys = () => track().keys.map((key) => key.frame);
  return { ...editor, track, keys, kind: () => editor.guide.step.value.kind };
}

test("the fixed rate stops every interval and on the last frame, then returns to look for more", () => {
  const { press, keys, kind, work } = drawn();
  press("Enter", "Enter", "Enter", "Enter");
  expect([keys(), kind(), work.frame]).toEqual([[0, 30, 60, 90, 99], "find", 0]);
});

test("a box cannot be accepted while the video plays", () => {
  const { guide, playhead, keys } = drawn();
  playhead.arrive();
  const [accept] = guide.prompt.value!.answers;
  playhead.play(60);
  guide.answer(accept!);
  expect(keys()).toEqual([0]);
});

test("wherever an object is drawn, honest answers give its exact frames and leave no false box", () => {
  // Runs are longer than the interval, since a shorter one can lie between two stops.
  const runs = fc.array(fc.integer({ min: 11, max: 40 }), { minLength: 1, maxLength: 6 });
  fc.assert(
    fc.property(runs, fc.boolean(), fc.nat(), (lengths, startsVisible, pick) => {
      const truth = lengths.flatMap((length, i) =>
        Array<boolean>(length).fill(startsVisible !== (i % 2 === 1)),
      );
      const seen = truth.flatMap((visible, frame) => (visible ? frame : []));
      fc.pre(seen.length > 0);
      const job = { frames: truth.length, schedule: { ...JOB.schedule, interval: 10 } };
      const { work, guide, playhead, press, track, kind, keys } = drawn(job, seen[pick % seen.length]);
      for (let answers = 0; kind() !== "find"; answers++) {
        expect(answers).toBeLessThan(200);
        playhead.arrive();
        const visible = truth[work.frame];
        if (kind() === "origin") press("B");
        else if (kind() === "edge") press(visible ? "Y" : "N");
        else if (kind() === "away") visible ? guide.drawn(BOX) : press("Enter");
        else press(visible ? "Enter" : "H");
      }
      expect(visibility(track(), truth.length)).toEqual(truth);
      expect(usedKeys(track(), truth.length)).toEqual(track().keys);
      const ends = visibleSpans(track(), truth.length).flatMap(({ first, last }) => [first, last]);
      expect(keys()).toEqual(expect.arrayContaining(ends));
    }),
  );
});

test("gone takes the box away at once, before the exact frame is known", () => {
  const { press, track } = drawn();
  press("Enter", "G");
  expect(visibleSpans(track(), 100)).toEqual([{ first: 0, last: 59 }]);
});

test("each attribute has a pass of its own, which leaves the key frames alone", () => {
  const attributes = [
    { id: "parked", name: "Parked", choices: [] },
    { id: "lit", name: "Lit", choices: [] },
    { id: "facing", name: "Facing", choices: ["left", "right"] },
  ];
  const { press, playhead, track, keys, kind } = drawn({
    frames: 20,
    labels: [{ id: "car", name: "Car", attributes }],
  });
  press("Enter", "2");
  playhead.seek(7);
  press("1", "Enter", "X", "2", "Enter");
  expect([keys(), kind()]).toEqual([[0, 19], "find"]);
  expect(track().attributes).toEqual({
    parked: [
      { frame: 0, value: false },
      { frame: 7, value: true },
    ],
    facing: [{ frame: 0, value: "right" }],
  });
});

test("undo goes back to the question, and redo on to the next", () => {
  const { work, guide, playhead, press, keys, kind } = drawn();
  press("Enter", "G");
  undo(work);
  undo(work);
  expect([keys(), kind(), work.frame]).toEqual([[0], "follow", 30]);
  redo(work, guide);
  expect([keys(), playhead.destination.value]).toEqual([[0, 30], 60]);
});

test("deleting the object in question ends its questions, and undo brings both back", () => {
  const { work, track, kind } = drawn();
  deleteTrack(work, track());
  expect(kind()).toBe("find");
  undo(work);
  expect(kind()).toBe("follow");
});

test("the review waits for paths, plays, visits loose ends, and then shows doubts of all tracks", () => {
  const tracks = [trackWith("1", [0, 99]), trackWith("2", [0, 50])];
  const { work, guide, playhead, press, deliver, submissions } = testEditor({ tracks });
  guide.start();
  press(FINISH_KEY);
  expect(work.frame).toBe(0);
  deliver();
  expect([playhead.playing.value, playhead.destination.value]).toEqual([true, 99]);
  press("Enter");
  expect([work.selected.value!.id, work.frame]).toEqual(["2", 99]);
  press("Enter");
  deliver();
  expect([guide.step.value.kind, guide.covered.value]).toEqual(["doubts", true]);
  press("Enter", FINISH_KEY);
  expect(submissions).toHaveLength(1);
});

test("only confirmed proposals become tracks", () => {
  const { work, guide, press } = testEditor({
    frames: 20,
    carry_over: [trackWith("4-a", [0]), trackWith("7-b", [3])],
  });
  guide.start();
  press("X");
  expect([work.tracks.value, work.frame]).toEqual([[], 3]);
  press("Enter", "Enter");
  guide.drawn(BOX);
  expect(work.tracks.value.map((track) => work.name(track))).toEqual(["Car 7", "Car 8"]);
});

test("a proposal is offered once, even if it first comes on a later visit", () => {
  const { work, guide } = testEditor({ carry_over: [trackWith("1", [0]), trackWith("2", [0])] });
  work.set({ steps: [{ kind: "find" }] });
  work.offered.add("1");
  guide.start();
  expect(work.steps.value.filter((step) => step.kind === "carry")).toEqual([
    { kind: "carry", proposal: "2" },
  ]);
});

test.each([
  ["fixed", ["Enter"]],
  ["free", ["Enter"]],
  ["free", ["A"]],
] as const)(
  "in %s mode, after %j, a carried-over object that was hidden is asked for again",
  (mode, keys) => {
    const hidden = trackWith("1", [0, 5], { outside: [{ frame: 6, value: true }] });
    const { work, guide, playhead, press } = testEditor({
      carry_over: [hidden],
      schedule: { ...JOB.schedule, mode },
    });
    guide.start();
    expect(guide.prompt.value!.hint).toContain("asked whether it comes back");
    press(...keys);
    expect(guide.step.value).toMatchObject({ kind: "away", track: "1" });
    playhead.seek(36);
    guide.drawn(BOX);
    while (guide.step.value.kind !== "find") {
      playhead.arrive();
      press(guide.step.value.kind !== "edge" ? "Enter" : work.frame >= 20 ? "Y" : "N");
    }
    expect(work.tracks.value.map((track) => visibleSpans(track, 100))).toEqual([
      [
        { first: 0, last: 5 },
        { first: 20, last: 99 },
      ],
    ]);
  },
);

test("keeping them all asks for each one that was hidden, also after a switch to the guide", () => {
  const outside = [{ frame: 6, value: true }];
  const carry_over = [
    trackWith("1", [0]),
    trackWith("2", [0], { outside }),
    trackWith("3", [0], { outside }),
  ];
  const { guide, press } = testEditor({ carry_over, schedule: { ...JOB.schedule, mode: "free" } });
  guide.start();
  press("A");
  expect(guide.prompt.value!.title).toBe("Does Car 2 come back?");
  press("Enter");
  guide.setGuided(true);
  expect(guide.prompt.value!.title).toBe("Does Car 3 come back?");
  press("Enter");
  expect(guide.step.value.kind).toBe("sheet");
});

test("a correction does not ask for the next object, and is submitted without a review", () => {
  const place = { finished: true } as Job["place"];
  const { guide, press, submissions } = testEditor({ place, tracks: [trackWith("1", [0])] });
  guide.start();
  expect(guide.prompt.value!.title).toBe("Correct what is wrong");
  press(FINISH_KEY);
  expect(submissions).toEqual([[trackWith("1", [0])]]);
});
