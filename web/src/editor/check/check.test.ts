import fc from "fast-check";
import { expect, test } from "vitest";
import { undo } from "../commands/navigation";
import { FINISH_KEY } from "../guide/step";
import { goToCrop } from "../guide/steps/crops";
import { visibility, visibleSpans } from "../model/spans";
import type { Box, Job, Track } from "../model/types";
import { BOX, testEditor, trackWith } from "../testing";
import { Changes } from "./changes";
import { candidateOn } from "./neighbours";
import { goneFromHere, notThereYet, redraw, takeOver } from "./mending";
import { riskiest } from "./risks";
import { tilesOf } from "./tiles";

const ELSEWHERE: Box = [600, 300, 700, 360];
type Questions = NonNullable<Job["proposal"]>["questions"];

function proposed(id: string, first: number, last: number, box = BOX): Track {
  const keys = [first, last].map((frame) => ({ frame, box, anchor: true }));
  return trackWith(id, [], { keys, outside: last < 99 ? [{ frame: last + 1, value: true }] : [] });
}

function opened(tracks: Track[] = [], questions: Questions = [], job: Partial<Job> = {}) {
  const proposal = tracks.length ? { tracks: tracks.map(({ id }) => id), questions } : null;
  const editor = testEditor({ schedule: { mode: "check", interval: 30 }, tracks, proposal, ...job });
  editor.deliver();
  editor.guide.start();
  const { work, guide } = editor;
  return {
    ...editor,
    kind: () => guide.step.value.kind,
    tiles: () => tilesOf(work, guide.subject.value!),
    spans: () => work.tracks.value.map((one) => visibleSpans(one, work.job.frames).map(Object.values)),
  };
}

test("each proposed track has a sheet, and accepting it changes nothing but the mark", () => {
  const tracks = [proposed("1", 20, 40, ELSEWHERE), proposed("2", 0, 99)];
  const { work, guide, press, kind } = opened(tracks);
  expect(guide.subject.value!.id).toBe("2");
  press("Enter", "Enter");
  expect([kind(), work.frame]).toEqual(["find", 0]);
  expect(work.tracks.value).toEqual(tracks.map((track) => ({ ...track, checked: true })));
  undo(work);
  expect([guide.subject.value!.id, guide.covered.value]).toEqual(["1", true]);
});

test.each(["check", "fixed", "free"] as const)(
  "in %s mode, unseen proposals are not submitted unasked",
  (mode) => {
    const { work, guide, submissions, kind } = opened([proposed("1", 0, 99)], [], {
      schedule: { mode, interval: 30 },
    });
    guide.submit();
    expect(submissions).toEqual([]);
    expect(work.choice.value!.options.map(({ label }) => label).includes("Submit unchecked")).toBe(
      mode === "free",
    );
    guide.review();
    expect(kind()).toBe("sheet");
  },
);

test("honest answers on the sheet leave both ends of a drawn object within a second", () => {
  const frame = fc.integer({ min: 0, max: 99 });
  fc.assert(
    fc.property(frame, frame, frame, (...frames) => {
      const [first, drawn, last] = frames.sort((a, b) => a - b);
      const { work, guide, playhead, deliver, tiles } = opened();
      playhead.seek(drawn);
      guide.drawn(BOX);
      for (let edits = 0; ; edits++) {
        deliver();
        const late = tiles().find((tile) => tile.shown && tile.frame > last);
        const early = tiles().findLast((tile) => tile.shown && tile.frame < first);
        if (!late && !early) break;
        expect(edits).toBeLessThan(6);
        work.edit(() => (late ? goneFromHere(work, late) : notThereYet(work, early!)));
      }
      const [span] = visibleSpans(work.tracks.value[0]!, 100);
      expect(Math.max(span!.first - first, last - span!.last)).toBeLessThan(work.job.rate);
    }),
  );
});

test("the tracker's absences show on the sheet, and count only once it is accepted", () => {
  const { work, guide, press, deliver, tiles, spans } = opened();
  guide.drawn(BOX);
  const absences = [
    { first: 20, last: 49, cause: "hidden" } as const,
    { first: 80, last: null, cause: "left" } as const,
  ];
  deliver({ [work.tracks.value[0]!.id]: { absences } });
  expect(tiles().flatMap(({ shown, frame }) => (shown ? [] : frame))).toEqual([24, 84]);
  expect(spans()).toEqual([[[0, 99]]]);
  press("Enter");
  expect(spans()).toEqual([
    [
      [0, 19],
      [50, 79],
    ],
  ]);
});

test("a box drawn on an empty crop opens that end", () => {
  const { work, tiles, spans } = opened([proposed("1", 30, 50)]);
  work.edit(() => redraw(work, tiles().at(-1)!, BOX));
  expect(spans()).toEqual([[[30, 99]]]);
});

test("a track takes over the piece that continues it, and the frames between", () => {
  const { work, tiles, spans } = opened([proposed("1", 0, 60), proposed("2", 63, 99)]);
  const tile = tiles().at(-1)!;
  work.edit(() => takeOver(work, tile, candidateOn(work, tile)!.track));
  expect(spans()).toEqual([[[0, 99]]]);
});

test("after an edit, only the crops whose boxes have moved are new", () => {
  const { work, tiles, deliver } = opened([proposed("1", 0, 99)]);
  const changes = new Changes();
  const changed = (version: string) =>
    tiles()
      .filter(changes.since("1", version, tiles(), true))
      .map(({ frame }) => frame);
  expect(changed("proposed")).toEqual([]);
  work.edit(() => redraw(work, tiles().at(-1)!, [115, 100, 215, 160]));
  deliver();
  expect(changed("edited")).toEqual([60]);
});

test("someone else's part gets a sheet of its own", () => {
  const { work, guide, press, deliver, spans } = opened([proposed("1", 0, 99)]);
  goToCrop(work, 60, true);
  press("S");
  deliver();
  press("Enter");
  expect(spans()).toEqual([[[0, 45]], [[46, 99]]]);
  expect(guide.subject.value).toBe(work.tracks.value[1]);
});

test("answers mend the tracks, and later questions follow the boxes to their new track", () => {
  const doubt = { chance: 0.5, boxes: 30 };
  const tracks = [
    proposed("1", 0, 30),
    proposed("2", 35, 60),
    proposed("3", 65, 99),
    proposed("4", 5, 9, ELSEWHERE),
  ];
  const { press, spans, kind } = opened(tracks, [
    { kind: "join", tracks: ["1", "2"], frames: [30, 35], ...doubt },
    { kind: "join", tracks: ["2", "3"], frames: [60, 65], ...doubt },
    { kind: "real", tracks: ["4"], frames: [7], ...doubt },
  ]);
  press("Y", "Y", "N");
  expect([spans(), kind()]).toEqual([[[[0, 99]]], "sheet"]);
});

test("a second track on a checked object is asked about, and needs no sheet once it is joined", () => {
  const { press, kind, spans } = opened([proposed("1", 0, 99), proposed("2", 20, 40)]);
  press("Enter", "Y");
  expect([spans(), kind()]).toEqual([[[[0, 99]]], "find"]);
});

test("the video stops on a detection that is in no track, and one key adds it", () => {
  const { work, press, kind } = opened([proposed("1", 0, 99), proposed("2", 0, 50, ELSEWHERE)]);
  const run = (box: Box, first: number) =>
    Array.from({ length: 20 }, (_, i) => [first + i, ...box, 0.9, 0] as [number, ...Box, number, number]);
  work.strays.receive({
    labels: ["car"],
    rows: [...run(BOX, 0), ...run(ELSEWHERE, 20), ...run(ELSEWHERE, 70)],
  });
  press("Enter", "X", "Space");
  expect(work.frame).toBe(70);
  press("Y");
  expect([kind(), work.tracks.value[1]!.keys]).toEqual(["sheet", [{ frame: 70, box: ELSEWHERE }]]);
});

test("frames that the search jumps over are played in the review", () => {
  const { work, guide, playhead, press, kind } = opened([proposed("1", 0, 99)]);
  press("Enter");
  for (const frame of [20, 50, 90]) playhead.seek(frame);
  press("Space");
  guide.answer(guide.prompt.value!.answers.find(({ key }) => key === "Enter")!);
  expect([kind(), work.frame, playhead.playing.value]).toEqual(["watch", 50, true]);
});

test("a search that has played the whole video is not played again, and a sheet's crops do not count", () => {
  const { work, press, kind } = opened([proposed("1", 0, 99)]);
  for (const frame of [30, 60, 90]) goToCrop(work, frame, true, work.tracks.value[0]!);
  press("Enter");
  expect(work.watchedTo).toBe(0);
  press("Space", "Enter");
  expect([work.watchedTo, kind() === "watch"]).toEqual([99, false]);
});

test("while the tracker is silent a sheet is put off, and the job is not ready before it is seen", () => {
  const { work, guide, press, deliver, kind } = opened();
  guide.drawn(BOX);
  press("Enter");
  expect(kind()).toBe("sheet");
  work.paths.stalled.value = true;
  press("Enter", "Space", "Enter");
  expect(guide.prompt.value!.title).toBe("Waiting for the tracker…");
  deliver();
  press("Enter");
  expect(guide.prompt.value!.answers[0]!.key).toBe(FINISH_KEY);
});

test("moving the video uncovers it, and a box drawn there leads back to the sheet", () => {
  const { work, guide, playhead } = opened([proposed("1", 0, 40)]);
  playhead.seek(80);
  expect(guide.covered.value).toBe(false);
  guide.drawn(BOX);
  expect(guide.covered.value).toBe(true);
  expect(visibility(work.tracks.value[0]!, 100).lastIndexOf(false)).toBe(79);
});

test("the review gives each track a crop before any has two", () => {
  const { work, deliver } = opened(Array.from({ length: 6 }, (_, i) => proposed(`${i + 1}`, 0, 99)));
  deliver({ 5: { boxes: Array.from({ length: 100 }, () => [...BOX, 0.75]) } });
  const tracks = riskiest(work).map(({ track }) => track);
  expect([tracks[0], new Set(tracks.slice(0, 6)).size, tracks[6]]).toEqual(["5", 6, "5"]);
});
