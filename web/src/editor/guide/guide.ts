import { batch, computed, effect, untracked } from "@preact/signals";
import { pluralize } from "../../ui/format";
import { uncheckedTracks, usesSheets, usesStops } from "../check/unchecked";
import { area, type Point } from "../model/boxes";
import type { Box, Track } from "../model/types";
import type { Workspace } from "../workspace";
import type { StepContext, StepHandler } from "./handler";
import type { Answer, NextSteps, Prompt, Step } from "./step";
import { away, edge } from "./steps/absence";
import { addObject, carry, label, origin, stepsForTrack } from "./steps/begin";
import { drawOnVideo } from "./steps/crops";
import { describe } from "./steps/describe";
import { detour, find, resume } from "./steps/find";
import { check, follow } from "./steps/follow";
import { proposalSteps, question } from "./steps/question";
import { doubts, reviewSteps, submit, watch } from "./steps/review";
import { sheet, unchecked } from "./steps/sheet";

const HANDLERS: { [Kind in Step["kind"]]: StepHandler<Kind> } = {
  ...{ find, resume, detour, carry, label, origin, follow, check },
  ...{ edge, away, describe, watch, doubts, submit, unchecked, sheet, question },
};
const FIND: Step = { kind: "find" };

/**
 * Asks one question at a time (section 3.6 of the paper). `work.steps` is the queue, and an answer replaces
 * its first step with any number of others.
 */
export class Guide {
  readonly step = computed(() => this.work.steps.value[0] ?? FIND);
  /** The track that the current question is about. */
  readonly subject = computed(() => this.subjectOf(this.step.value));
  /** Whether the current step's crops lie over the video. */
  readonly covered = computed(() => {
    const step = this.step.value;
    return "at" in step && step.at != null && !this.work.readOnly.value;
  });
  /** Whether the person is looking for objects that have no box, among those that are checked. */
  readonly searching = computed(() => {
    const { work } = this;
    return (
      this.step.value.kind === "find" && usesSheets(work) && !work.correcting.value && !work.readOnly.value
    );
  });
  readonly prompt = computed<Prompt | undefined>(() =>
    this.subjectRemoved || this.work.readOnly.value ? undefined : this.handler.prompt?.(this.context),
  );

  constructor(
    private work: Workspace,
    private onSubmit: () => void,
  ) {}

  start(): void {
    const { work } = this;
    if (!work.readOnly.value) batch(() => this.resumeSteps());
    effect(() => {
      void [work.paths.received.value, work.paths.stalled.value, work.history.undone.value];
      untracked(
        () =>
          this.subjectRemoved ||
          work.readOnly.value ||
          this.advance(this.handler.onPathUpdate?.(this.context)),
      );
    });
    effect(() => void (this.subjectRemoved && untracked(() => this.enter())));
    effect(() => {
      const { frame, isStill, playhead, watchedTo } = work;
      const looking = this.searching.value && (isStill || playhead.playing.value);
      if (looking && frame <= watchedTo + Math.ceil(work.job.rate))
        work.watchedTo = Math.max(watchedTo, frame);
    });
    effect(() => {
      const step = this.step.value;
      const { playing, destination } = work.playhead;
      if ("at" in step && step.at != null && (playing.value || destination.value !== step.at))
        untracked(() => this.context.updateStep({ at: null }));
    });
  }

  answer(answer: Answer): void {
    if (answer.anytime || this.work.isStill) this.work.edit(() => this.advance(answer.run()));
  }

  /** The track that a box drawn now would be added to. Undefined if it would start a new track. */
  drawsFor(): Track | undefined {
    const { guided, tool } = this.work;
    const another = !guided.value && (tool.value === "draw" || this.step.value.kind === "label");
    if (another) return undefined;
    return this.step.value.kind === "doubts" ? this.work.selected.value : this.subject.value;
  }

  /** Adds a drawn box to the track that the current step is about, or else starts a new track with it. */
  drawn(box: Box): void {
    const { work } = this;
    const track = this.drawsFor();
    work.edit(() => {
      work.tool.value = null;
      if (!track) return this.begin(box);
      if (this.handler.drawn) return this.advance(this.handler.drawn(this.context, box));
      drawOnVideo(work, track, box);
    });
  }

  /**
   * Handles a click on the video, at a source point. One on a detection that is in no track adds that object.
   * In guided mode a click is ignored while a step is about a track.
   */
  clicked(track: Track | undefined, { x, y }: Point): void {
    const { work } = this;
    const [stray] = (this.searching.value ? work.strays.on(work.frame) : [])
      .filter(({ box }) => box[0] <= x && x <= box[2] && box[1] <= y && y <= box[3])
      .sort((a, b) => area(a.box) - area(b.box));
    if (stray) work.edit(() => this.prependSteps(addObject(work, stray.box, stray.label)));
    else if (!this.subject.value || !work.guided.value) this.select(track);
  }

  /** Selects a track, or none. Leaving the track that the current step is about pauses the guide. */
  select(track: Track | undefined): void {
    const { work } = this;
    const subject = this.subject.value;
    if (!subject || subject === track || work.readOnly.value)
      return work.set({ selected: track?.id ?? null });
    const rest = work.steps.value;
    const naming = this.step.value.kind === "label" && !work.guided.value;
    if (!track && !naming) return;
    work.playhead.pause();
    work.set({ selected: track?.id ?? null, steps: naming ? rest.slice(1) : [{ kind: "detour" }, ...rest] });
  }

  /** Seeks to a frame, and pauses any steps that are pending. */
  visit(frame: number): void {
    const { work } = this;
    if (work.steps.value.length > 1)
      work.set({ selected: null, steps: [{ kind: "detour" }, ...work.steps.value] });
    work.playhead.seek(frame);
  }

  /** Goes over an existing object again: on its sheet, or else stopping where it still needs a key frame. */
  revisit(track: Track): void {
    const { work } = this;
    const steps: Step[] = usesStops(work) ? stepsForTrack(track, -1) : [{ kind: "sheet", track: track.id }];
    work.edit(() => this.prependSteps([...steps, { kind: "resume", frame: work.frame }]));
  }

  /** Submits the job. While tracks are unchecked it asks first, and only free editing may leave them so. */
  submit(): void {
    const { work } = this;
    const count = uncheckedTracks(work).length;
    if (!count) return this.onSubmit();
    const check = () => work.edit(() => this.prependSteps([{ kind: "unchecked" }]));
    work.choice.value = {
      title: `${pluralize(count, "object")} unchecked`,
      text: "The machine's boxes count as yours once you submit them.",
      options: [
        { label: "Check them", run: check },
        ...(work.guided.value ? [] : [{ label: "Submit unchecked", run: this.onSubmit }]),
      ],
    };
  }

  review(): void {
    this.work.edit(() => {
      this.work.set({ steps: [...reviewSteps(0), FIND] });
      this.enter();
    });
  }

  setGuided(guided: boolean): void {
    batch(() => {
      this.work.guided.value = guided;
      this.work.playhead.pause();
      const carrying = (step: Step) => step.kind === "carry" || (step.kind === "away" && step.carried);
      this.work.set({ steps: [...this.work.steps.value.filter(carrying), FIND] });
      this.enter();
    });
  }

  /** Starts the first step of the queue. */
  enter(): void {
    batch(() => {
      if (this.subjectRemoved) return this.advance([]);
      const subject = this.subject.value;
      if (subject) {
        const hidden = this.work.hidden.value.filter((id) => id !== subject.id);
        this.work.set({ selected: subject.id, hidden });
      }
      this.advance(this.handler.enter?.(this.context));
    });
  }

  /** Continues the steps of a restored draft, and queues the carried-over tracks and questions that are new. */
  private resumeSteps(): void {
    const { work } = this;
    const fresh = work.job.carry_over.map(({ id }) => id).filter((id) => !work.offered.has(id));
    const carries = fresh.map((proposal): Step => ({ kind: "carry", proposal }));
    if (fresh.length) carries.push({ kind: "resume", frame: 0 });
    fresh.forEach((id) => work.offered.add(id));
    const proposed = work.guided.value ? proposalSteps(work) : [];
    work.set({ steps: [...work.steps.value.slice(0, -1), ...carries, ...proposed, FIND] });
    const step = this.step.value;
    if (step.kind !== "follow" || step.stop == null) return this.enter();
    // After a reload the video goes straight to the stop, with no replay from the segment's start.
    work.set({ selected: step.track });
    work.playhead.seek(step.stop);
  }

  private begin(box: Box): void {
    const { work } = this;
    if (this.step.value.kind === "label") work.set({ steps: work.steps.value.slice(1) });
    this.prependSteps(addObject(work, box));
  }

  private prependSteps(steps: Step[]): void {
    this.work.set({ steps: [...steps, ...this.work.steps.value] });
    this.enter();
  }

  private advance(next: NextSteps): void {
    if (!Array.isArray(next)) return;
    const steps = [...next, ...this.work.steps.value.slice(1)];
    batch(() => {
      this.work.set({ steps: steps.length ? steps : [FIND] });
      this.enter();
    });
  }

  private subjectOf(step: Step): Track | undefined {
    return "track" in step ? this.work.track(step.track) : undefined;
  }

  /** Whether the current step's track has been deleted, or joined to another. */
  private get subjectRemoved(): boolean {
    return "track" in this.step.value && !this.subject.value;
  }

  // HANDLERS pairs each kind with its handler, which TypeScript cannot follow through an index.
  private get handler() {
    return HANDLERS[this.step.value.kind] as StepHandler<Step["kind"]>;
  }

  private get context() {
    const { work } = this;
    const step = this.step.value;
    const updateStep = (change: object) =>
      work.set({ steps: [{ ...step, ...change }, ...work.steps.value.slice(1)] });
    const finish = () => this.advance([]);
    return {
      work,
      step,
      track: this.subject.value,
      updateStep,
      finish,
      submit: () => this.submit(),
    } as StepContext<Step>;
  }
}
