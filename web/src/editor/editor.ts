import { computed, effect, signal, untracked } from "@preact/signals";
import type { Api } from "../api/client";
import { handIn } from "./crowd/handIn";
import { Guide } from "./guide/guide";
import type { Answer, Prompt } from "./guide/step";
import type { Job } from "./model/types";
import { lifecyclePrompt } from "./panels/lifecyclePrompt";
import { Comments } from "./people/comments";
import { PointerMachine } from "./pointer/machine";
import { address } from "./sync/address";
import { draftStore } from "./sync/draft";
import { EarlierObjects } from "./sync/earlier";
import { PathPoller } from "./sync/pathPoller";
import { JobLifecycle } from "./sync/lifecycle";
import { persistPreference } from "./sync/preference";
import { Saver } from "./sync/saver";
import { followPlace } from "./sync/place";
import { jobServer, withRetry } from "./sync/server";
import { claimJob } from "./sync/tabs";
import { persistHistory } from "./sync/historyStorage";
import { CropCache } from "./video/crops";
import { PictureCache } from "./video/pictureCache";
import type { Player } from "./video/player";
import { Workspace } from "./workspace";

const HAND_IN_DELAY_MS = 3000; // time to read the thanks before a market's assignment is handed in automatically

/** What `Editor.run` takes. */
export interface Action {
  /** It acts on the current frame, so it waits for a seek to end. */
  waitsForSeek?: boolean;
  run(editor: Editor): void;
}

/**
 * Creates and connects the parts that edit one job. It lasts as long as the page: the next job is a new page.
 */
export class Editor {
  readonly work;
  readonly guide;
  readonly pointer;
  readonly saver;
  readonly lifecycle;
  readonly crops;
  readonly comments;
  readonly pictures;
  readonly dialog = signal<"help" | "instructions" | "handBack" | "earnings" | "earlier" | null>(null);
  readonly showAnswer = signal(true);
  readonly prompt = computed<Prompt | undefined>(
    () => lifecyclePrompt(this.lifecycle, this.saver, this.work) ?? this.guide.prompt.value,
  );
  /** Commands that were typed during a seek. They run in order when it ends. */
  private deferred = signal<Action[]>([]);
  private server;
  private earlierByLabel = new Map<string, EarlierObjects>();

  constructor(
    readonly api: Api,
    job: Job,
    readonly player: Player,
  ) {
    const server = (this.server = jobServer(api, job.id));
    const work = (this.work = new Workspace(job, player));
    this.saver = new Saver(work, server, draftStore(job.id));
    this.lifecycle = new JobLifecycle(work, server, this.saver, new PathPoller(work, server, this.saver));
    this.guide = new Guide(work, () => this.lifecycle.submit());
    this.pointer = new PointerMachine(work, this.guide);
    this.crops = new CropCache(player.frameCache, job);
    this.comments = new Comments(api, job, address.segment);
    this.pictures = new PictureCache(player.frameCache, job, (frame) => frame % job.gop_frames === 0);

    persistPreference("keytrack.speed", player.speed);
    persistPreference("keytrack.timelineHeight", work.timelineHeight);
    if (job.place) persistPreference(`keytrack.guided.${job.place.video_id}`, work.guided);
    void followPlace(work, server);
    claimJob(job.id, () => this.lifecycle.letGo());
    if (job.proposal) void withRetry(server.detections).then((all) => work.strays.receive(all));
    effect(() => {
      const { finish } = this.lifecycle.job.value;
      if (finish) setTimeout(() => handIn(finish), HAND_IN_DELAY_MS);
    });
    effect(() => {
      const waiting = this.deferred.value;
      if (!waiting.length || !(work.isStill || player.playing.value)) return;
      this.deferred.value = [];
      untracked(() => waiting.forEach((command) => this.run(command)));
    });
  }

  /** Restores the draft and the undo history, and starts the guide. With `frame`, shows that frame first. */
  async start(frame: number | null): Promise<void> {
    await this.saver.start();
    persistHistory(this.work);
    this.guide.start();
    if (frame !== null) this.guide.visit(frame);
  }

  earlier(label: string): EarlierObjects {
    if (!this.earlierByLabel.has(label))
      this.earlierByLabel.set(label, new EarlierObjects(this.server, label));
    return this.earlierByLabel.get(label)!;
  }

  /** Whether commands are waiting for a seek to end. */
  get hasDeferred(): boolean {
    return this.deferred.value.length > 0;
  }

  run(command: Action): void {
    const seeking = !this.work.isStill && !this.player.playing.value;
    if (this.hasDeferred || (command.waitsForSeek && seeking)) {
      this.deferred.value = [...this.deferred.value, command];
    } else command.run(this);
  }

  answer(answer: Answer): void {
    if (this.work.readOnly.value) answer.run();
    else if (this.hasDeferred && answer.anytime) this.run({ run: () => this.answerByLabel(answer.label) });
    else this.guide.answer(answer);
  }

  /**
   * Runs a deferred answer from the current prompt, since the edits before it have made the old one stale.
   */
  private answerByLabel(label: string): void {
    const answer = this.prompt.value?.answers.find((one) => one.label === label);
    if (answer) this.answer(answer);
  }
}
