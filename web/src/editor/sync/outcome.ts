import { effect, signal } from "@preact/signals";
import { messageOf } from "../../api/client";
import type { Job } from "../model/types";
import type { Workspace } from "../workspace";
import type { PathFeed } from "./feed";
import type { Saver } from "./saver";
import { isConflict, type JobServer, persistently } from "./server";

/** "waiting" is for saves and paths, and can be cancelled. In "elsewhere" another tab has taken over. */
export type Phase = Job["state"] | "waiting" | "elsewhere";

/** How a job leaves a person's hands. The tracks are frozen in every phase but "leased". */
export class Outcome {
  readonly phase;

  constructor(
    private work: Workspace,
    private server: JobServer,
    private saver: Saver,
    private feed: PathFeed,
  ) {
    this.phase = signal<Phase>(work.job.state);
    effect(() => void (work.frozen.value = this.phase.value !== "leased"));
    effect(() => {
      if (this.phase.value === "waiting" && feed.settled.value) void this.send();
    });
    effect(() => {
      if (saver.closed.value) void this.follow(saver.closed.value);
    });
    void this.follow(work.job);
  }

  submit(): void {
    if (this.phase.value === "leased") this.phase.value = "waiting";
  }

  cancel(): void {
    if (this.phase.value === "waiting") this.phase.value = "leased";
  }

  async handBack(reason: string): Promise<void> {
    await this.server.handBack(reason);
    this.saver.finish();
    this.phase.value = "returned";
  }

  yieldToOtherTab(): void {
    if (this.phase.value !== "leased" && this.phase.value !== "waiting") return;
    this.saver.stop();
    this.phase.value = "elsewhere";
  }

  private async send(): Promise<void> {
    this.phase.value = "checking";
    const [{ revision }, versions] = [this.saver.saved.peek(), this.feed.versions()];
    try {
      await this.follow(await persistently(() => this.server.submit(revision, versions)));
    } catch (error) {
      this.phase.value = "leased";
      this.work.say(`Not submitted. ${messageOf(error)}`);
      if (isConflict(error)) await this.saver.catchUp(revision + 1);
      this.feed.recheck();
    }
  }

  private async follow(job: Job): Promise<void> {
    while (job.state === "checking") {
      this.phase.value = "checking";
      job = await persistently(() => this.server.load(true));
    }
    if (job.state !== "leased") this.saver.finish();
    // A job that was submitted from elsewhere and has come back needs a fresh start.
    this.phase.value = job.state === "leased" && this.saver.closed.peek() ? "elsewhere" : job.state;
  }
}
