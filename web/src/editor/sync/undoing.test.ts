import { expect, test } from "vitest";
import { redo, undo } from "../commands/navigation";
import { bench, trackWith } from "../testing";
import { packHistory, restoreHistory } from "./undoing";

const [a, b, c] = [trackWith("a", [0]), trackWith("b", [1]), trackWith("c", [2])];

function packed(): string {
  const { work } = bench();
  for (const track of [a, b, c]) work.act(() => work.put(track));
  undo(work);
  return packHistory(work);
}

test("undo and redo go on in a new page", () => {
  const { work, guide } = bench({ tracks: [a, b] });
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
    const { work } = bench(job);
    restoreHistory(work, packed());
    expect([work.history.done.value, work.history.undone.value]).toEqual([[], []]);
  },
);
