import { batch, computed, effect, signal, untracked } from "@preact/signals";
import { errorMessage } from "../../api/client";
import { withLink } from "../model/edits";
import { sameLink } from "../model/equality";
import type { Job, Track } from "../model/types";
import type { Workspace } from "../workspace";
import type { DraftStore } from "./draft";
import { applyEdits, conflictingEdits, diffTracks, type UnsavedEdit } from "./merge";
import { isConflict, type JobServer, type Keep, withRetry } from "./server";

const REFUSAL_RETRY_MS = 10_000; // until a refused save is tried again

export type Saved = Pick<Job, "revision" | "pay" | "uncounted"> & { tracks: readonly Track[] };

/** Objects that were also changed elsewhere: in this job, or in work submitted since it was opened. */
interface Conflict {
  source: "job" | "submission";
  names: string[];
  resolve(keep: Keep): void;
}

/** Sends every edit at once, one request at a time, and keeps it in the browser until the server has it. */
export class Saver {
  readonly saved;
  readonly unsaved = computed(() =>
    diffTracks(this.saved.value.tracks, this.work.tracks.value, this.sent.value),
  );
  readonly offline = signal(false);
  readonly refusal = signal<string | null>(null);
  readonly keptLocally = signal(true);
  readonly conflict = signal<Conflict | null>(null);
  /** The server's job, once it turns out to take no more edits. */
  readonly closed = signal<Job | null>(null);
  private sent = signal<UnsavedEdit[]>([]);
  private inFlight: Promise<void> | null = null;
  private stopped = false;

  constructor(
    private work: Workspace,
    private server: Pick<JobServer, "load" | "save" | "merge">,
    private drafts: DraftStore,
  ) {
    this.saved = signal<Saved>(work.job);
  }

  /** Restores the draft that an earlier page left, and saves from then on. */
  async start(): Promise<void> {
    const draft = this.drafts.read();
    if (draft && this.work.job.state === "leased") {
      this.work.set({ steps: draft.agenda, locked: draft.locked ?? [], hidden: draft.hidden ?? [] });
      draft.offered.forEach((id) => this.work.offered.add(id));
    }
    if (this.work.job.state === "leased") await this.applyServerJob(this.work.job, () => draft?.edits ?? []);
    effect(() => {
      const draft = {
        edits: this.unsaved.value,
        agenda: this.work.steps.value,
        offered: [...this.work.offered],
        locked: this.work.locked.value,
        hidden: this.work.hidden.value,
      };
      if (this.stopped) return;
      this.keptLocally.value = this.drafts.write(draft);
      untracked(() => this.flush());
    });
  }

  /** Stops saving, and leaves the draft as it is for another tab. */
  stop(): void {
    this.stopped = true;
  }

  /** Stops saving, and deletes the draft unless it holds unsaved edits. */
  finish(): void {
    this.stop();
    if (!this.unsaved.peek().length) this.drafts.write(null);
  }

  /** Resolves when this editor has `revision`, from the reply to its own save or by fetching the job. */
  async catchUp(revision: number): Promise<void> {
    if (this.saved.peek().revision < revision) await this.inFlight;
    if (this.saved.peek().revision < revision)
      await (this.inFlight ?? this.runExclusive(() => this.refresh()));
  }

  private flush(): void {
    if (!this.inFlight && !this.stopped && this.unsaved.peek().length)
      void this.runExclusive(() => this.save());
  }

  /** Runs `task` as the one exchange with the server, and then saves whatever was edited meanwhile. */
  private runExclusive(task: () => Promise<void>): Promise<void> {
    // Starting on a later tick sets `inFlight` before any effect sees what `task` changes.
    return (this.inFlight = Promise.resolve()
      .then(task)
      .then(
        () => {
          this.inFlight = this.refusal.value = null;
          this.flush();
        },
        (error) => {
          this.refusal.value = errorMessage(error);
          this.inFlight = null;
          // A proxy in front of a restarting server can answer with any status.
          setTimeout(() => this.flush(), REFUSAL_RETRY_MS);
        },
      ));
  }

  /** Sends a request with retries, and sets `offline` meanwhile. Once stopped, it never resolves. */
  private async send<T>(request: () => Promise<T>): Promise<T> {
    const unlessStopped = () => (this.stopped ? new Promise<never>(() => {}) : request());
    try {
      return await withRetry(unlessStopped, () => (this.offline.value = true));
    } finally {
      this.offline.value = false;
    }
  }

  private async save(): Promise<void> {
    const tracks = this.work.tracks.peek();
    const edits = (this.sent.value = this.unsaved.peek());
    const request = {
      revision: this.saved.peek().revision,
      put: edits.flatMap(({ mine }) => mine ?? []),
      delete: edits.flatMap(({ id, mine }) => (mine ? [] : id)),
    };
    try {
      const reply = await this.send(() => this.server.save(request));
      batch(() => {
        this.saved.value = { ...reply, tracks };
        this.sent.value = [];
      });
    } catch (error) {
      if (isConflict(error)) return this.refresh();
      throw error;
    }
  }

  private async refresh(): Promise<void> {
    await this.applyServerJob(await this.send(() => this.server.load()), () => this.unsaved.peek());
  }

  private async applyServerJob(job: Job, edits: () => UnsavedEdit[]): Promise<void> {
    while (job.state === "leased" && job.conflicts.length) job = await this.mergeNewerWork(job);
    if (job.state === "leased") return this.reconcile(job, edits());
    this.stop();
    this.closed.value = job;
  }

  /** Asks about the conflicts with newer submitted work, and has the server merge it. */
  private async mergeNewerWork({ revision, conflicts }: Job): Promise<Job> {
    const keep = await this.askWhichToKeep("submission", conflicts);
    const merged = await this.send(() => this.server.merge({ revision, keep })).catch((error) => {
      if (isConflict(error)) return this.send(() => this.server.load());
      throw error;
    });
    this.work.remark.value =
      "Newer work has been merged into yours. Nothing is submitted yet: look it over, then submit.";
    return merged;
  }

  /** Puts unsaved edits on top of the server's tracks. Only a person may choose to overwrite other work. */
  private async reconcile(job: Job, edits: UnsavedEdit[]): Promise<void> {
    const { work } = this;
    const conflicting = conflictingEdits(job.tracks, edits);
    const theirs = (id: string) => job.tracks.find((track) => track.id === id);
    const contested = conflicting.map(({ id, mine }) => mine ?? theirs(id)!);
    const keep = conflicting.length ? await this.askWhichToKeep("job", contested) : "mine";
    const kept = edits.flatMap((edit) => {
      if (keep === "mine" || !conflicting.includes(edit)) return edit;
      if (keep === "theirs" || !edit.mine) return [];
      const id = work.trackNumbers.newId();
      // Only one of the two can continue an earlier object.
      const taken = sameLink(edit.mine.continues, theirs(edit.id)?.continues);
      return { ...edit, id, mine: withLink({ ...edit.mine, id }, taken ? undefined : edit.mine.continues) };
    });
    const tracks = applyEdits(job.tracks, kept);
    const changedElsewhere = job !== work.job && diffTracks(tracks, work.tracks.peek()).length > 0;
    batch(() => {
      this.saved.value = job;
      // A closed page's last request may still be on its way. Saving the same tracks makes it stale.
      this.sent.value = job === work.job ? kept : [];
      work.set({ tracks });
      work.correcting.value = !!job.place?.finished;
      if (changedElsewhere) {
        work.choice.value = null;
        work.history.clear(); // Undoing would take the other edits away too.
        work.showNotice("These frames were also edited somewhere else. Those changes are now shown here.");
      }
    });
  }

  private askWhichToKeep(source: Conflict["source"], tracks: readonly Track[]): Promise<Keep> {
    const names = tracks.map((track) => this.work.name(track));
    return new Promise<Keep>((resolve) => (this.conflict.value = { source, names, resolve })).finally(
      () => (this.conflict.value = null),
    );
  }
}
