import { batch, computed, effect, untracked } from "@preact/signals";
import { newTrack, withKey, withOutside } from "../model/edits";
import type { Box, Track } from "../model/types";
import type { Workspace } from "../workspace";
import type { Answer, Next, Prompt, Scene, Script, Step } from "./step";
import { away, edge } from "./steps/absence";
import { carry, label, origin, passesOver, stepsForNew } from "./steps/begin";
import { describe } from "./steps/describe";
import { detour, find, resume, REVIEW } from "./steps/find";
import { check, follow } from "./steps/follow";
import { doubts, submit, watch } from "./steps/review";

const SCRIPTS: { [Kind in Step["kind"]]: Script<Kind> } = {
  ...{ find, resume, detour, carry, label, origin, follow, check },
  ...{ edge, away, describe, watch, doubts, submit },
};
const FIND: Step = { kind: "find" };

/** Asks one question at a time (section 3.6 of the paper), from an agenda that the answers rewrite. */
export class Guide {
  readonly step = computed(() => this.work.agenda.value[0] ?? FIND);
  /** The track that the current question is about. */
  readonly subject = computed(() => this.subjectOf(this.step.value));
  readonly prompt = computed<Prompt | undefined>(() =>
    this.orphaned || this.work.frozen.value ? undefined : this.script.prompt?.(this.scene),
  );

  constructor(
    private work: Workspace,
    private onSubmit: () => void,
  ) {}

  start(): void {
    const { work } = this;
    if (!work.frozen.value) this.takeUp();
    effect(() => {
      void [work.paths.received.value, work.paths.stalled.value, work.history.undone.value];
      untracked(() => this.orphaned || work.frozen.value || this.advance(this.script.tracked?.(this.scene)));
    });
    effect(() => void (this.orphaned && untracked(() => this.enter())));
  }

  answer(answer: Answer): void {
    if (answer.anytime || this.work.resting) this.work.act(() => this.advance(answer.run()));
  }

  drawsFor(): Track | undefined {
    const { guided, tool } = this.work;
    const another = !guided.value && (tool.value === "draw" || this.step.value.kind === "label");
    return another ? undefined : this.subject.value;
  }

  /** A drawn box belongs to the object in question, and otherwise begins a new one. */
  drawn(box: Box): void {
    const { work } = this;
    const track = this.drawsFor();
    work.act(() => {
      work.tool.value = null;
      if (!track) return this.begin(box);
      if (this.script.drawn) return this.advance(this.script.drawn(this.scene, box));
      const visible = work.sighting(track) ? track : withOutside(track, work.frame, false);
      work.put(withKey(visible, work.frame, box));
    });
  }

  /** A click on the picture. While an object is in question, a stray one does not leave it. */
  clicked(track: Track | undefined): void {
    if (!this.subject.value || !this.work.guided.value) this.select(track);
  }

  select(track: Track | undefined): void {
    const { work } = this;
    const subject = this.subject.value;
    if (!subject || subject === track || work.frozen.value) return work.set({ selected: track?.id ?? null });
    const rest = work.agenda.value;
    const naming = this.step.value.kind === "label" && !work.guided.value;
    if (!track && !naming) return;
    work.playhead.pause();
    work.set({ selected: track?.id ?? null, agenda: naming ? rest.slice(1) : [{ kind: "detour" }, ...rest] });
  }

  visit(frame: number): void {
    const { work } = this;
    if (work.agenda.value.length > 1)
      work.set({ selected: null, agenda: [{ kind: "detour" }, ...work.agenda.value] });
    work.playhead.seek(frame);
  }

  /** Goes over an existing object again, asking only where it still needs a key frame. */
  revisit(track: Track): void {
    this.work.act(() =>
      this.interpose([...passesOver(track, -1), { kind: "resume", frame: this.work.frame }]),
    );
  }

  review(): void {
    this.work.act(() => {
      this.work.set({ agenda: [...REVIEW, FIND] });
      this.enter();
    });
  }

  setGuided(guided: boolean): void {
    batch(() => {
      this.work.guided.value = guided;
      this.work.playhead.pause();
      const carrying = (step: Step) => step.kind === "carry" || (step.kind === "away" && step.carried);
      this.work.set({ agenda: [...this.work.agenda.value.filter(carrying), FIND] });
      this.enter();
    });
  }

  enter(): void {
    batch(() => {
      if (this.orphaned) return this.advance([]);
      const subject = this.subject.value;
      if (subject) {
        const hidden = this.work.hidden.value.filter((id) => id !== subject.id);
        this.work.set({ selected: subject.id, hidden });
      }
      this.advance(this.script.enter?.(this.scene));
    });
  }

  /** Goes on with a restored agenda, and then with anything new that carries over from the previous segment. */
  private takeUp(): void {
    const { work } = this;
    const fresh = work.job.carry_over.map(({ id }) => id).filter((id) => !work.offered.has(id));
    const carries = fresh.map((proposal): Step => ({ kind: "carry", proposal }));
    if (fresh.length) carries.push({ kind: "resume", frame: 0 });
    fresh.forEach((id) => work.offered.add(id));
    work.set({ agenda: [...work.agenda.value.slice(0, -1), ...carries, FIND] });
    const step = this.step.value;
    if (step.kind !== "follow" || step.stop == null) return this.enter();
    // After a reload the video goes straight to the stop, with no replay from the segment's start.
    work.set({ selected: step.track });
    work.playhead.seek(step.stop);
  }

  private begin(box: Box): void {
    const { work } = this;
    const label = work.tracks.value.at(-1)?.label ?? work.job.labels[0]!.id;
    const track = newTrack(work.roster.newId(), label, work.frame, box);
    if (this.step.value.kind === "label") work.set({ agenda: work.agenda.value.slice(1) });
    work.put(track);
    this.interpose(stepsForNew(work, track));
  }

  private interpose(steps: Step[]): void {
    this.work.set({ agenda: [...steps, ...this.work.agenda.value] });
    this.enter();
  }

  private advance(next: Next): void {
    if (!Array.isArray(next)) return;
    const agenda = [...next, ...this.work.agenda.value.slice(1)];
    batch(() => {
      this.work.set({ agenda: agenda.length ? agenda : [FIND] });
      this.enter();
    });
  }

  private subjectOf(step: Step): Track | undefined {
    return "track" in step ? this.work.track(step.track) : undefined;
  }

  /** The object in question has been deleted, or joined to another. */
  private get orphaned(): boolean {
    return "track" in this.step.value && !this.subject.value;
  }

  // The table pairs each kind with its script, which TypeScript cannot follow through an index.
  private get script() {
    return SCRIPTS[this.step.value.kind] as Script<Step["kind"]>;
  }

  private get scene() {
    const { work } = this;
    const step = this.step.value;
    const amend = (change: object) =>
      work.set({ agenda: [{ ...step, ...change }, ...work.agenda.value.slice(1)] });
    const finish = () => this.advance([]);
    return { work, step, track: this.subject.value, amend, finish, submit: this.onSubmit } as Scene<Step>;
  }
}
