import type { Workspace } from "../workspace";
import { type JobServer, sleep } from "./server";

const PAUSE_MS = 2000;

/** Keeps the segment count, the neighbours and the shared frames current until the whole video is cut. */
export async function followCutting(work: Workspace, server: Pick<JobServer, "load">): Promise<void> {
  while (work.position.peek().place?.cutting) {
    await sleep(PAUSE_MS);
    const job = await server.load().catch(() => null); // The saver reports a server that is away.
    if (job) work.position.value = { place: job.place, shared: job.shared };
  }
}
