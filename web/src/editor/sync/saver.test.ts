import fc from "fast-check";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { ApiError } from "../../api/client";
import type { Job, Track } from "../model/types";
import { testEditor, JOB, trackWith } from "../testing";
import type { Draft } from "./draft";
import { applyEdits } from "./merge";
import { Saver } from "./saver";
import type { JobServer } from "./server";

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());
const advanceTime = (milliseconds = 60_000) => vi.advanceTimersByTimeAsync(milliseconds);

class FakeServer implements Pick<JobServer, "load" | "save" | "merge"> {
  job: Job = JOB;
  network: "up" | "down" | "replies lost" | "refusing" = "up";
  private lastSave = "";

  load = async () => this.job;

  merge: JobServer["merge"] = async ({ revision, keep }) => {
    if (revision !== this.job.revision) throw new ApiError(409, "stale");
    const tracks = keep === "mine" ? this.job.tracks : this.job.conflicts;
    this.job = { ...this.job, revision: revision + 1, tracks, conflicts: [] };
    if (this.network === "replies lost") throw new ApiError(0, "lost");
    return this.job;
  };

  save: JobServer["save"] = async (request) => {
    await new Promise((resolve) => setTimeout(resolve, 10));
    if (this.network === "down") throw new ApiError(0, "down");
    if (this.network === "refusing") throw new ApiError(404, "Not found.");
    if (JSON.stringify(request) !== this.lastSave) {
      if (request.revision !== this.job.revision || this.job.state !== "leased")
        throw new ApiError(409, "stale");
      this.lastSave = JSON.stringify(request);
      const kept = this.job.tracks.filter(({ id }) => !request.delete.includes(id));
      const edits = request.put.map((mine) => ({ id: mine.id, mine, known: [] }));
      this.job = { ...this.job, revision: request.revision + 1, tracks: applyEdits(kept, edits) };
    }
    if (this.network === "replies lost") throw new ApiError(0, "lost");
    return this.job;
  };
}

function browser(server: FakeServer) {
  let stored = "null";
  const drafts = {
    read: () => JSON.parse(stored),
    write: (draft: Draft | null) => !!(stored = JSON.stringify(draft)),
  };
  return function openTab() {
    const { work } = testEditor(server.job);
    const saver = new Saver(work, server, drafts);
    void saver.start();
    return { work, saver, put: (track: Track) => work.edit(() => work.put(track)) };
  };
}

const summary = (tracks: readonly Track[]) =>
  Object.fromEntries(tracks.map(({ id, keys }) => [id, keys[0]!.frame]));

test("no mix of lost requests, lost replies and killed tabs loses an edit or raises a false alarm", async () => {
  const event = fc.oneof(
    fc.record({ id: fc.constantFrom("a", "b"), frame: fc.option(fc.nat(3), { freq: 3 }) }),
    fc.constantFrom("up", "down", "replies lost", "kill", "moment", "while"),
  );
  await fc.assert(
    fc.asyncProperty(fc.array(event, { maxLength: 30, size: "max" }), async (events) => {
      const server = new FakeServer();
      const openTab = browser(server);
      let tab = openTab();
      const wanted: Record<string, number> = {};
      for (const next of events) {
        await advanceTime(next === "while" ? 1000 : next === "moment" ? 10 : 0);
        if (next === "kill") {
          tab.saver.stop();
          tab = openTab();
        } else if (next === "up" || next === "down" || next === "replies lost") server.network = next;
        else if (typeof next === "object" && next.frame !== null) {
          tab.put(trackWith(next.id, [(wanted[next.id] = next.frame)]));
        } else if (typeof next === "object") {
          tab.work.edit(() => tab.work.remove(trackWith(next.id, [0])));
          delete wanted[next.id];
        }
      }
      server.network = "up";
      await advanceTime();
      expect([summary(server.job.tracks), summary(tab.work.tracks.value)]).toEqual([wanted, wanted]);
      expect([tab.saver.unsaved.value, tab.saver.conflict.value, tab.work.notice.value]).toEqual([
        [],
        null,
        null,
      ]);
    }),
    { numRuns: 500 },
  );
});

test("a refusal is shown, and the save is tried again", async () => {
  const server = new FakeServer();
  const tab = browser(server)();
  server.network = "refusing";
  tab.put(trackWith("a", [0]));
  await advanceTime();
  expect(tab.saver.refusal.value).toBe("Not found.");
  server.network = "up";
  await advanceTime();
  expect([summary(server.job.tracks), tab.saver.refusal.value]).toEqual([{ a: 0 }, null]);
});

async function twoComputers() {
  const server = new FakeServer();
  server.job = { ...JOB, tracks: [trackWith("a", [0])] };
  const [here, there] = [browser(server)(), browser(server)()];
  there.put(trackWith("a", [1]));
  await advanceTime();
  return { server, here };
}

test("edits to different objects are merged, and undo cannot take the other's away", async () => {
  const { server, here } = await twoComputers();
  here.put(trackWith("b", [2]));
  await advanceTime();
  expect(summary(server.job.tracks)).toEqual({ a: 1, b: 2 });
  expect([here.work.history.done.value, here.work.notice.value?.text]).toEqual([
    [],
    expect.stringContaining("else"),
  ]);
});

test.each([
  ["mine", [2]],
  ["theirs", [1]],
  ["both", [1, 2]],
] as const)("edits to one object wait for a person, who keeps %s", async (keep, frames) => {
  const { server, here } = await twoComputers();
  here.put(trackWith("a", [2]));
  await advanceTime();
  expect(summary(server.job.tracks)).toEqual({ a: 1 });
  here.saver.conflict.value!.resolve(keep);
  await advanceTime();
  expect(Object.values(summary(server.job.tracks))).toEqual(frames);
});

test("a job that was submitted elsewhere takes no more edits", async () => {
  const { server, here } = await twoComputers();
  server.job = { ...server.job, state: "accepted" };
  here.put(trackWith("b", [2]));
  await advanceTime();
  expect([here.saver.closed.value?.state, here.saver.unsaved.value.length]).toEqual(["accepted", 1]);
});

test.each(["up", "replies lost"] as const)(
  "a job that opens with conflicts asks once (%s)",
  async (network) => {
    const server = new FakeServer();
    server.job = { ...JOB, tracks: [trackWith("1", [0])], conflicts: [trackWith("1", [7])] };
    server.network = network;
    const { work, saver } = browser(server)();
    await advanceTime();
    expect(saver.conflict.value).toMatchObject({ source: "submission", names: ["Car 1"] });
    saver.conflict.value!.resolve("theirs");
    await advanceTime();
    expect([summary(work.tracks.value), saver.conflict.value, saver.unsaved.value]).toEqual([
      { 1: 7 },
      null,
      [],
    ]);
    expect(work.remark.value).toContain("Nothing is submitted yet");
  },
);

test("a link that is the only change is kept in the draft and saved", async () => {
  const server = new FakeServer();
  server.job = { ...JOB, tracks: [trackWith("a", [0])] };
  const openTab = browser(server);
  const linked = trackWith("a", [0], { continues: { job: "before", track: "x" } });
  const tab = openTab();
  await advanceTime();
  server.network = "down";
  tab.put(linked);
  await advanceTime();
  tab.saver.stop();
  server.network = "up";
  openTab();
  await advanceTime();
  expect(server.job.tracks).toEqual([linked]);
});

test("a draft is read and written under the field names that browsers have stored", async () => {
  const track = trackWith("a", [4]);
  const agenda = [{ kind: "follow", track: "a", direction: 1, from: 4, stop: 34 }, { kind: "find" }];
  const draft = {
    edits: [{ id: "a", mine: track, known: [null] }],
    agenda,
    offered: ["b"],
    locked: ["a"],
    hidden: ["a"],
  };
  const server = new FakeServer();
  const { work } = testEditor();
  const write = vi.fn((_: Draft | null) => true);
  await new Saver(work, server, { read: () => JSON.parse(JSON.stringify(draft)), write }).start();
  await advanceTime();
  expect(server.job.tracks).toEqual([track]);
  expect(work.steps.value).toEqual(agenda);
  expect(write).toHaveBeenLastCalledWith({ ...draft, edits: [] });
});
