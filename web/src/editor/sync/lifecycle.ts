import { batch, computed, effect, signal } from "@preact/signals";
import { errorMessage, type Schemas } from "../../api/client";
import type { Job } from "../model/types";
import type { Workspace } from "../workspace";
import type { PathPoller } from "./pathPoller";
import type { Saver } from "./saver";
import { isConflict, type JobServer, withRetry } from "./server";

/**
 * The server's job states, and three of the editor's own. "waiting": a submission waits for saves and paths,
 * and can be cancelled. "sending": it waits for the server's reply. "elsewhere": another tab has taken over.
 */
export type Phase = Job["state"] | "waiting" | "sending" | "elsewhere";

type Donation = NonNullable<Schemas["Submit"]["donation"]>;

/**
 * Submits a job or hands it back, and follows its state. The workspace is read-only in every phase but
 * "leased".
 */
export class JobLifecycle {
  readonly phase;
  /** The job as the server last sent it, with its advice or thanks. */
  readonly job;
  /** True when the submission waits only for the worker to say whether to donate. */
  readonly asksForDonation = computed(() => this.ready.value && this.mayDonate.value && !this.donation.value);
  /** The person has asked to submit, and the server has not said that it has the submission. */
  readonly submitting = computed(() => this.phase.value === "waiting" || this.phase.value === "sending");
  /** True while a submission that did not reach the server is being retried. */
  readonly offline = signal(false);
  private ready = computed(() => this.phase.value === "waiting" && this.poller.settled.value);
  private mayDonate = computed(() => !!this.saver.saved.value.pay?.donatable_cents);
  private donation = signal<Donation | null>(null);

  constructor(
    private work: Workspace,
    private server: JobServer,
    private saver: Saver,
    private poller: PathPoller,
  ) {
    this.phase = signal<Phase>(work.job.state);
    this.job = signal(work.job);
    effect(() => void (work.readOnly.value = this.phase.value !== "leased"));
    effect(() => {
      if (this.ready.value && !this.asksForDonation.value) void this.send();
    });
    effect(() => {
      if (saver.closed.value) void this.follow(saver.closed.value);
    });
    void this.follow(work.job);
  }

  /** A sentence that says what closing the page now would leave undone, or undefined if nothing. */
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

  /** Stops saving, and leaves unsent edits in the browser for another page. */
  letGo(): void {
    if (this.phase.value !== "leased" && this.phase.value !== "waiting") return;
    this.saver.stop();
    this.phase.value = "elsewhere";
  }

  private async send(): Promise<void> {
    this.phase.value = "sending";
    const { revision } = this.saver.saved.peek();
    const submission = {
      revision,
      paths: this.poller.versions(),
      donation: this.donation.peek() ?? "none",
      numbers: this.work.trackNumbers.of(this.work.tracks.peek()),
    };
    const reply = withRetry(
      () => this.server.submit(submission),
      () => (this.offline.value = true),
    ).finally(() => (this.offline.value = false));
    await reply.then(
      (job) => this.follow(job),
      (error) => this.refused(error, revision),
    );
  }

  /** Shows why a submission was refused. After a conflict it loads the new tracks for the person to check. */
  private async refused(error: unknown, revision: number): Promise<void> {
    this.work.remark.value = `Not submitted. ${errorMessage(error)}`;
    if (isConflict(error)) await this.saver.catchUp(revision + 1);
    this.poller.recheck();
    if (!this.saver.closed.peek()) this.phase.value = "leased";
  }

  /** Takes on the server's state of the job, after waiting for any check of the work to end. */
  private async follow(job: Job): Promise<void> {
    const checked = this.phase.peek() === "sending" || this.phase.peek() === "checking";
    while (job.state === "checking") {
      this.phase.value = "checking";
      job = await withRetry(() => this.server.load(true));
    }
    if (job.state !== "leased") this.saver.finish();
    batch(() => {
      // A job that was submitted from elsewhere and has come back needs a fresh start.
      this.phase.value = job.state === "leased" && this.saver.closed.peek() ? "elsewhere" : job.state;
      this.job.value = job;
      if (checked && job.state === "leased") {
        this.work.set({ steps: [{ kind: "find" }] });
        this.work.playhead.seek(0);
      }
    });
    if (job.state === "leased") await this.saver.catchUp(job.revision);
  }
}
