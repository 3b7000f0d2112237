import { expect, test } from "vitest";
import { redo, undo } from "../commands/navigation";
import { testEditor, trackWith } from "../testing";
import { packHistory, restoreHistory } from "./historyStorage";

const [a, b, c] = [trackWith("a", [0]), trackWith("b", [1]), trackWith("c", [2])];

function packed(): string {
  const { work } = testEditor();
  for (const track of [a, b, c]) work.edit(() => work.put(track));
  undo(work);
  return packHistory(work);
}

test("undo and redo go on in a new page", () => {
  const { work, guide } = testEditor({ tracks: [a, b] });
  restoreHistory(work, packed());
  redo(work, guide);
  expect(work.tracks.value).toEqual([a, b, c]);
  undo(work);
  undo(work);
  expect(work.tracks.value).toEqual([a]);
});

test.each([{ tracks: [a, trackWith("b", [9])] }, { id: "other", tracks: [a, b] }])(
  "but not over other work",
  (job) => {
    const { work } = testEditor(job);
    restoreHistory(work, packed());
    expect([work.history.done.value, work.history.undone.value]).toEqual([[], []]);
  },
);

test("the history is read and written under the field names that browsers have stored", () => {
  const agenda = [{ kind: "detour" }, { kind: "find" }];
  const before = { tracks: [], agenda: [{ kind: "find" }], selected: null, locked: [], hidden: [] };
  const now = { ...before, tracks: [0], agenda };
  const stored = {
    job: "job",
    pool: [a],
    now,
    done: [{ before, after: now, frame: 3, series: "nudge" }],
    undone: [],
  };
  const { work, guide } = testEditor({ tracks: [a] });
  restoreHistory(work, JSON.stringify(stored));
  undo(work);
  expect([work.tracks.value, work.steps.value, work.frame]).toEqual([[], [{ kind: "find" }], 3]);
  redo(work, guide);
  expect(JSON.parse(packHistory(work))).toEqual(stored);
});
