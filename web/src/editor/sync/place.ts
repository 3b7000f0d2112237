import type { Workspace } from "../workspace";
import { type JobServer, sleep } from "./server";

const PAUSE_MS = 2000;

/**
 * Keeps a member's place current: the segment count, neighbours and shared frames until the whole video is
 * cut, and news of a proposal until they begin. One that arrives before then is opened.
 */
export async function followPlace(work: Workspace, server: Pick<JobServer, "load">): Promise<void> {
  for (let { place } = work.job; place?.cutting || place?.coming_proposal;) {
    await sleep(PAUSE_MS);
    const job = await server.load().catch(() => null); // The saver reports a server that is away.
    if (!job) continue;
    place = job.place;
    work.position.value = { place, shared: job.shared };
    if (place?.coming_proposal?.ready && !work.tracks.peek().length) return location.reload();
  }
}
