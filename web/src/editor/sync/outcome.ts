import { batch, computed, effect, signal } from "@preact/signals";
import { messageOf, type Schemas } from "../../api/client";
import type { Job } from "../model/types";
import type { Workspace } from "../workspace";
import type { PathFeed } from "./feed";
import type { Saver } from "./saver";
import { isConflict, type JobServer, persistently } from "./server";

/**
 * "waiting" is for saves and paths, and can be cancelled. "sending" lasts until the server has answered the
 * submission. In "elsewhere" another tab has taken over.
 */
export type Phase = Job["state"] | "waiting" | "sending" | "elsewhere";

type Donation = NonNullable<Schemas["Submit"]["donation"]>;

/** How a job leaves a person's hands. The tracks are frozen in every phase but "leased". */
export class Outcome {
  readonly phase;
  /** As the server last described it, with its advice or thanks. */
  readonly job;
  /** The submission is ready but for the worker's word on donating. */
  readonly asksForDonation = computed(() => this.ready.value && this.mayDonate.value && !this.donation.value);
  /** The person has asked to submit, and the server has not said that it has the submission. */
  readonly submitting = computed(() => this.phase.value === "waiting" || this.phase.value === "sending");
  /** The submission has been sent in vain at least once. */
  readonly offline = signal(false);
  private ready = computed(() => this.phase.value === "waiting" && this.feed.settled.value);
  private mayDonate = computed(() => !!this.saver.saved.value.pay?.donatable_cents);
  private donation = signal<Donation | null>(null);

  constructor(
    private work: Workspace,
    private server: JobServer,
    private saver: Saver,
    private feed: PathFeed,
  ) {
    this.phase = signal<Phase>(work.job.state);
    this.job = signal(work.job);
    effect(() => void (work.frozen.value = this.phase.value !== "leased"));
    effect(() => {
      if (this.ready.value && !this.asksForDonation.value) void this.send();
    });
    effect(() => {
      if (saver.closed.value) void this.follow(saver.closed.value);
    });
    void this.follow(work.job);
  }

  /** What would stay undone if the page were closed now. */
  get unfinished(): string | undefined {
    if (this.phase.value === "elsewhere" || this.saver.closed.value) return undefined;
    if (this.submitting.value) return "Your work is not submitted yet.";
    return this.saver.unsaved.value.length ? "Your last edits have not reached the server." : undefined;
  }

  submit(): void {
    if (this.phase.value !== "leased") return;
    this.donation.value = this.work.remark.value = null;
    this.phase.value = "waiting";
  }

  donate(donation: Donation): void {
    this.donation.value = donation;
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
    this.phase.value = "sending";
    const { revision } = this.saver.saved.peek();
    const submission = { revision, paths: this.feed.versions(), donation: this.donation.peek() ?? "none" };
    const reply = persistently(
      () => this.server.submit(submission),
      () => (this.offline.value = true),
    ).finally(() => (this.offline.value = false));
    await reply.then(
      (job) => this.follow(job),
      (error) => this.refused(error, revision),
    );
  }

  /** After a conflict the job may have other tracks and paths, which the person must see before submitting. */
  private async refused(error: unknown, revision: number): Promise<void> {
    this.work.remark.value = `Not submitted. ${messageOf(error)}`;
    if (isConflict(error)) await this.saver.catchUp(revision + 1);
    this.feed.recheck();
    if (!this.saver.closed.peek()) this.phase.value = "leased";
  }

  private async follow(job: Job): Promise<void> {
    const checked = this.phase.peek() === "sending" || this.phase.peek() === "checking";
    while (job.state === "checking") {
      this.phase.value = "checking";
      job = await persistently(() => this.server.load(true));
    }
    if (job.state !== "leased") this.saver.finish();
    batch(() => {
      // A job that was submitted from elsewhere and has come back needs a fresh start.
      this.phase.value = job.state === "leased" && this.saver.closed.peek() ? "elsewhere" : job.state;
      this.job.value = job;
      if (checked && job.state === "leased") {
        this.work.set({ agenda: [{ kind: "find" }] });
        this.work.playhead.seek(0);
      }
    });
    if (job.state === "leased") await this.saver.catchUp(job.revision);
  }
}
