import { computed, effect, signal, untracked } from "@preact/signals";
import type { Workspace } from "../workspace";
import type { Saver } from "./saver";
import { type JobServer, withRetry, sleep } from "./server";

const STALL_AFTER = 5000; // ms without a path while one is awaited
const IDLE_PAUSE = 1000;

/** Long-polls the server for the paths of saved tracks, until the editor has them all. */
export class PathPoller {
  /** True when every edit is saved, and the paths on the screen are the server's. */
  readonly settled = computed(
    () =>
      this.doneAt.value === this.saver.saved.value.revision &&
      !this.saver.unsaved.value.length &&
      this.work.paths.complete(this.work.tracks.value),
  );
  /** The job revision for which every path has arrived. */
  private doneAt = signal(-1);
  private polling = false;

  constructor(
    private work: Workspace,
    private server: Pick<JobServer, "paths">,
    private saver: Saver,
  ) {
    effect(() => {
      if (this.doneAt.value !== saver.saved.value.revision) void untracked(() => this.poll());
    });
    const awaited = computed(() => !work.paths.complete(work.tracks.value));
    effect(() => {
      void work.paths.received.value;
      work.paths.stalled.value = false;
      const timer = awaited.value
        ? setTimeout(() => (work.paths.stalled.value = true), STALL_AFTER)
        : undefined;
      return () => clearTimeout(timer);
    });
  }

  /** The version of each track's path, by track id, for the submission. */
  versions(): Record<string, string> {
    const paths = this.saver.saved.peek().tracks.flatMap((track) => this.work.paths.current(track) ?? []);
    return Object.fromEntries(paths.map((path) => [path.track, path.version]));
  }

  recheck(): void {
    this.doneAt.value = -1;
  }

  private async poll(): Promise<void> {
    if (this.polling) return;
    this.polling = true;
    const { saver, work } = this;
    while (this.doneAt.peek() !== saver.saved.peek().revision && !saver.closed.peek()) {
      const asked = saver.saved.peek();
      const reply = await withRetry(() => this.server.paths(Object.values(this.versions()))).catch(
        () => null,
      );
      if (reply) await saver.catchUp(reply.revision);
      const saved = [asked, saver.saved.peek()].find(({ revision }) => revision === reply?.revision);
      if (reply && saved) {
        work.paths.receive(reply.paths, saved.tracks);
        if (!reply.pending.length && work.paths.complete(saved.tracks)) this.doneAt.value = reply.revision;
        else if (!reply.paths.length && asked === saver.saved.peek() && !reply.pending.length)
          await sleep(IDLE_PAUSE);
      } else if (!reply || reply.revision > saver.saved.peek().revision) {
        await sleep(IDLE_PAUSE);
      }
    }
    this.polling = false;
  }
}
