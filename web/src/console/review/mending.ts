/** Mends a fault inside a segment as a person would in the editor: with a correction, which is submitted. */

import { body } from "../../api/client";
import { Paths } from "../../editor/model/paths";
import { join, split, swap } from "../../editor/model/splitJoin";
import { TrackNumbers } from "../../editor/model/trackNumbers";
import type { Job, Track } from "../../editor/model/types";
import { type JobServer, jobServer } from "../../editor/sync/server";
import { api } from "../session";
import type { Doubt } from "./types";

const TRACKER_WAIT_SECONDS = 20;

export const CHANGED = "These tracks have changed meanwhile. Look at the queue again.";

/** The tracks that take the place of the question's, or undefined if it no longer fits them. */
function mended(
  { question, frame }: Doubt,
  job: Job,
  paths: Paths,
  numbers: TrackNumbers,
): Track[] | undefined {
  const tracks = question!.tracks.map((id) => job.tracks.find((track) => track.id === id));
  if (tracks.includes(undefined)) return undefined;
  const [a, b] = tracks as [Track, Track];
  const from = frame - job.place!.first_frame;
  const shown = (track: Track) => paths.displayPath(track);
  switch (question!.kind) {
    case "join":
      return [join(a, b, shown)];
    case "split":
      return split(a, from, () => numbers.newId(), shown);
    case "swap":
      return swap(a, b, from, shown);
    case "real":
      return [];
  }
}

async function saveAndSubmit(doubt: Doubt, job: Job, server: JobServer): Promise<void> {
  const paths = new Paths(job.frames);
  paths.receive((await server.paths([])).paths, job.tracks);
  const numbers = new TrackNumbers(
    job.tracks.map(({ id }) => id),
    job.place,
  );
  const put = mended(doubt, job, paths, numbers);
  if (!put) throw new Error(CHANGED);
  const gone = doubt.question!.tracks.filter((id) => !put.some((track) => track.id === id));
  const { revision } = await server.save({ revision: job.revision, put, delete: gone });
  const params = { path: { job_id: job.id }, query: { wait: TRACKER_WAIT_SECONDS } };
  const { current, pending } = await body(api.GET("/api/jobs/{job_id}/paths", { params }));
  if (pending.length)
    throw new Error("The tracker does not answer, so nothing was changed. Try again later.");
  const kept = job.tracks.filter(({ id }) => !doubt.question!.tracks.includes(id));
  await server.submit({ revision, paths: current, numbers: numbers.of([...kept, ...put]) });
}

/** No box moves. Returns the id of the new version, or undefined if that has yet to be accepted. */
export async function mend(doubt: Doubt): Promise<string | undefined> {
  const inSegment = { params: { path: { segment_id: doubt.segment_id } } };
  const job = (await body(api.POST("/api/segments/{segment_id}/job", inSegment))) as Job;
  // An answer must not submit edits that the person has not finished.
  if (job.revision || job.state !== "leased") {
    const segment = `segment ${doubt.segment + 1}`;
    throw new Error(
      `You have a correction of ${segment} under way. Open it with Correct, and submit it first.`,
    );
  }
  const server = jobServer(api, job.id);
  await saveAndSubmit(doubt, job, server).catch(async (error) => {
    await server.handBack("An answer in the review queue could not be applied.").catch(() => {});
    throw error;
  });
  if ((await server.load(true)).state !== "accepted") return undefined;
  const versions = await body(api.GET("/api/segments/{segment_id}/versions", inSegment));
  return versions.find(({ current }) => current)?.id;
}
