import { computed, effect, signal, untracked } from "@preact/signals";
import type { Api } from "../api/client";
import type { Command } from "./commands/table";
import { handIn } from "./crowd/finish";
import { Guide } from "./guide/guide";
import type { Answer, Prompt } from "./guide/step";
import type { Job } from "./model/types";
import { closingPrompt } from "./panels/closing";
import { PointerMachine } from "./pointer/machine";
import { draftStore } from "./sync/draft";
import { EarlierObjects } from "./sync/earlier";
import { PathFeed } from "./sync/feed";
import { Outcome } from "./sync/outcome";
import { keepPreference } from "./sync/preference";
import { Saver } from "./sync/saver";
import { jobServer } from "./sync/server";
import { claimJob } from "./sync/tabs";
import { keepHistory } from "./sync/undoing";
import { Crops } from "./video/crops";
import type { Player } from "./video/player";
import { Workspace } from "./workspace";

const THANKS_TIME = 3000; // ms to read the thanks, before a market's assignment is handed in by itself

type Action = Pick<Command, "framed" | "run">;

/** Wires one job's parts together. It lasts as long as the page: the next job is a new page. */
export class Editor {
  readonly work;
  readonly guide;
  readonly pointer;
  readonly saver;
  readonly outcome;
  readonly crops;
  readonly sheet = signal<"help" | "instructions" | "handBack" | "earnings" | "earlier" | null>(null);
  readonly showAnswer = signal(true);
  readonly prompt = computed<Prompt | undefined>(() => closingPrompt(this) ?? this.guide.prompt.value);
  /** Keys typed ahead of a seek, which keep their order. */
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
    this.outcome = new Outcome(work, server, this.saver, new PathFeed(work, server, this.saver));
    this.guide = new Guide(work, () => this.outcome.submit());
    this.pointer = new PointerMachine(work, this.guide);
    this.crops = new Crops(player.stills, job);

    keepPreference("keytrack.speed", player.speed);
    if (job.place) keepPreference(`keytrack.guided.${job.place.video_id}`, work.guided);
    claimJob(job.id, () => this.outcome.yieldToOtherTab());
    effect(() => {
      const { finish } = this.outcome.job.value;
      if (finish) setTimeout(() => handIn(finish), THANKS_TIME);
    });
    effect(() => {
      const waiting = this.deferred.value;
      if (!waiting.length || !(work.resting || player.playing.value)) return;
      this.deferred.value = [];
      untracked(() => waiting.forEach((command) => this.run(command)));
    });
  }

  /** With a frame, the person has been sent to look at it, and the guide's questions wait for them. */
  async start(frame: number | null): Promise<void> {
    await this.saver.start();
    keepHistory(this.work);
    this.guide.start();
    if (frame !== null) this.guide.visit(frame);
  }

  earlier(label: string): EarlierObjects {
    if (!this.earlierByLabel.has(label))
      this.earlierByLabel.set(label, new EarlierObjects(this.server, label));
    return this.earlierByLabel.get(label)!;
  }

  /** Whether keys are waiting for a seek to end. */
  get behind(): boolean {
    return this.deferred.value.length > 0;
  }

  run(command: Action): void {
    const seeking = !this.work.resting && !this.player.playing.value;
    if (this.behind || (command.framed && seeking)) {
      this.deferred.value = [...this.deferred.value, command];
    } else command.run(this);
  }

  answer(answer: Answer): void {
    if (this.work.frozen.value) answer.run();
    else if (this.behind && answer.anytime) this.run({ run: () => this.answerAfresh(answer.label) });
    else this.guide.answer(answer);
  }

  /** The edits that an answer waited for have made a new prompt, which knows of them. */
  private answerAfresh(label: string): void {
    const answer = this.prompt.value?.answers.find((one) => one.label === label);
    if (answer) this.answer(answer);
  }
}
