import { batch, computed, effect, signal, untracked } from "@preact/signals";
import { messageOf } from "../../api/client";
import { withLink } from "../model/edits";
import { sameLink } from "../model/sameness";
import type { Job, Track } from "../model/types";
import type { Workspace } from "../workspace";
import type { DraftStore } from "./draft";
import { applied, clashes, differences, type Unsaved } from "./merge";
import { isConflict, type JobServer, type Keep, persistently } from "./server";

const AFTER_REFUSAL = 10_000; // ms until a refused save is tried again

export type Saved = Pick<Job, "revision" | "pay" | "uncounted"> & { tracks: readonly Track[] };

/** Objects that were also changed elsewhere: in this job, or in work that was submitted since it was opened. */
interface Clash {
  source: "job" | "submission";
  names: string[];
  resolve(keep: Keep): void;
}

/** Sends every edit at once, one request at a time, and keeps it in the browser until the server has it. */
export class Saver {
  readonly saved;
  readonly unsaved = computed(() =>
    differences(this.saved.value.tracks, this.work.tracks.value, this.sent.value),
  );
  readonly offline = signal(false);
  readonly refusal = signal<string | null>(null);
  readonly keptLocally = signal(true);
  readonly clash = signal<Clash | null>(null);
  /** The server's job, once that is found to take no more edits. */
  readonly closed = signal<Job | null>(null);
  private sent = signal<Unsaved[]>([]);
  private exchange: Promise<void> | null = null;
  private stopped = false;

  constructor(
    private work: Workspace,
    private server: Pick<JobServer, "load" | "save" | "merge">,
    private drafts: DraftStore,
  ) {
    this.saved = signal<Saved>(work.job);
  }

  /** Takes up what an earlier page left unsent, and saves from then on. */
  async start(): Promise<void> {
    const draft = this.drafts.read();
    if (draft && this.work.job.state === "leased") {
      this.work.set({ agenda: draft.agenda, locked: draft.locked ?? [], hidden: draft.hidden ?? [] });
      draft.offered.forEach((id) => this.work.offered.add(id));
    }
    if (this.work.job.state === "leased") await this.adopt(this.work.job, () => draft?.edits ?? []);
    effect(() => {
      const draft = {
        edits: this.unsaved.value,
        agenda: this.work.agenda.value,
        offered: [...this.work.offered],
        locked: this.work.locked.value,
        hidden: this.work.hidden.value,
      };
      if (this.stopped) return;
      this.keptLocally.value = this.drafts.write(draft);
      untracked(() => this.flush());
    });
  }

  /** Leaves the job and its draft to another tab. */
  stop(): void {
    this.stopped = true;
  }

  /** For a job that needs no draft any more. */
  finish(): void {
    this.stop();
    if (!this.unsaved.peek().length) this.drafts.write(null);
  }

  /** Resolves when this editor has seen `revision`, be it the reply to its own save or someone else's edit. */
  async catchUp(revision: number): Promise<void> {
    if (this.saved.peek().revision < revision) await this.exchange;
    if (this.saved.peek().revision < revision) await (this.exchange ?? this.converse(() => this.refresh()));
  }

  private flush(): void {
    if (!this.exchange && !this.stopped && this.unsaved.peek().length) void this.converse(() => this.save());
  }

  private converse(talk: () => Promise<void>): Promise<void> {
    // Starting on a later tick lets `exchange` be set before anything that `talk` changes is noticed.
    return (this.exchange = Promise.resolve()
      .then(talk)
      .then(
        () => {
          this.exchange = this.refusal.value = null;
          this.flush();
        },
        (error) => {
          this.refusal.value = messageOf(error);
          this.exchange = null;
          // A proxy in front of a restarting server can answer with any status.
          setTimeout(() => this.flush(), AFTER_REFUSAL);
        },
      ));
  }

  private async ask<T>(request: () => Promise<T>): Promise<T> {
    const unlessStopped = () => (this.stopped ? new Promise<never>(() => {}) : request());
    try {
      return await persistently(unlessStopped, () => (this.offline.value = true));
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
      const reply = await this.ask(() => this.server.save(request));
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
    await this.adopt(await this.ask(() => this.server.load()), () => this.unsaved.peek());
  }

  private async adopt(job: Job, edits: () => Unsaved[]): Promise<void> {
    while (job.state === "leased" && job.conflicts.length) job = await this.settle(job);
    if (job.state === "leased") return this.reconcile(job, edits());
    this.stop();
    this.closed.value = job;
  }

  /** Asks about the conflicts with newer submitted work, and has the server merge it. */
  private async settle({ revision, conflicts }: Job): Promise<Job> {
    const keep = await this.askWhich("submission", conflicts);
    const merged = await this.ask(() => this.server.merge({ revision, keep })).catch((error) => {
      if (isConflict(error)) return this.ask(() => this.server.load());
      throw error;
    });
    this.work.remark.value =
      "Newer work has been merged into yours. Nothing is submitted yet: look it over, then submit.";
    return merged;
  }

  /** Puts unsaved edits on top of the server's tracks. Only a person may choose to overwrite other work. */
  private async reconcile(job: Job, edits: Unsaved[]): Promise<void> {
    const { work } = this;
    const clashing = clashes(job.tracks, edits);
    const theirs = (id: string) => job.tracks.find((track) => track.id === id);
    const contested = clashing.map(({ id, mine }) => mine ?? theirs(id)!);
    const keep = clashing.length ? await this.askWhich("job", contested) : "mine";
    const kept = edits.flatMap((edit) => {
      if (keep === "mine" || !clashing.includes(edit)) return edit;
      if (keep === "theirs" || !edit.mine) return [];
      const id = work.roster.newId();
      // Only one of the two can continue an earlier object.
      const taken = sameLink(edit.mine.continues, theirs(edit.id)?.continues);
      return { ...edit, id, mine: withLink({ ...edit.mine, id }, taken ? undefined : edit.mine.continues) };
    });
    const tracks = applied(job.tracks, kept);
    const changedElsewhere = job !== work.job && differences(tracks, work.tracks.peek()).length > 0;
    batch(() => {
      this.saved.value = job;
      // A closed page's last request may still be on its way. Saving the same tracks makes it stale.
      this.sent.value = job === work.job ? kept : [];
      work.set({ tracks });
      work.correcting.value = !!job.place?.finished;
      if (changedElsewhere) {
        work.choice.value = null;
        work.history.clear(); // Undoing would take the other edits away too.
        work.say("This job was also edited somewhere else. Those changes are now shown here.");
      }
    });
  }

  private askWhich(source: Clash["source"], tracks: readonly Track[]): Promise<Keep> {
    const names = tracks.map((track) => this.work.name(track));
    return new Promise<Keep>((resolve) => (this.clash.value = { source, names, resolve })).finally(
      () => (this.clash.value = null),
    );
  }
}
