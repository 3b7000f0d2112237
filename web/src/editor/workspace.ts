import { batch, computed, signal } from "@preact/signals";
import type { Step } from "./guide/step";
import type { Sighting } from "./model/course";
import { History } from "./model/history";
import { Paths } from "./model/paths";
import { Roster } from "./model/roster";
import { sharedSpans } from "./model/shared";
import type { Job, Label, Track } from "./model/types";
import { View } from "./stage/view";
import type { Playhead } from "./video/playhead";

const MOST_TRACKS = 500; // the server's limit for a job

/** Everything that undo brings back. */
export interface State {
  tracks: readonly Track[];
  /** The guide's questions, the current one first. */
  agenda: readonly Step[];
  selected: string | null;
  locked: readonly string[];
  hidden: readonly string[];
}

/** A question that an edit waits for. The person may also cancel. */
export interface Choice {
  title: string;
  text: string;
  options: { label: string; run(): void }[];
}

/** One job as a person is editing it. It knows neither the page nor the server. */
export class Workspace {
  readonly state;
  readonly tracks = computed(() => this.state.value.tracks);
  readonly agenda = computed(() => this.state.value.agenda);
  readonly locked = computed(() => this.state.value.locked);
  readonly hidden = computed(() => this.state.value.hidden);
  readonly selected = computed(() => this.track(this.state.value.selected));
  readonly history = new History<State>();

  /** The ids of carried-over tracks that have been put on the agenda, and so are not offered again. */
  readonly offered = new Set<string>();
  readonly guided;
  readonly frozen;
  /** The segment is finished already, and this job is to replace that work. */
  readonly correcting;
  readonly shared = computed(() => sharedSpans(this.job, this.correcting.value));
  readonly tool = signal<"draw" | "join" | null>(null);
  readonly dimOthers = signal(false);
  readonly notice = signal<{ text: string } | null>(null);
  /** Unlike a notice, it stays until the person dismisses it or submits. */
  readonly remark = signal<string | null>(null);
  readonly choice = signal<Choice | null>(null);
  readonly paths;
  readonly roster;
  readonly view;
  readonly lastFrame;
  private acting = false;

  constructor(
    readonly job: Job,
    readonly playhead: Playhead,
  ) {
    this.state = signal<State>({ tracks: job.tracks, agenda: [], selected: null, locked: [], hidden: [] });
    this.guided = signal(job.schedule.mode !== "free");
    this.frozen = signal(job.state !== "leased");
    this.correcting = signal(!!job.place?.finished);
    this.paths = new Paths(job.frames);
    this.roster = new Roster([...job.tracks, ...job.carry_over].map((track) => track.id));
    this.view = new View(job);
    this.lastFrame = job.frames - 1;
  }

  get frame(): number {
    return this.playhead.frame.value;
  }

  /** Whether the picture is still, so that a person can have judged it. */
  get resting(): boolean {
    return !this.playhead.playing.value && this.playhead.destination.value === this.frame;
  }

  track(id: string | null): Track | undefined {
    return this.tracks.value.find((track) => track.id === id);
  }

  label(track: Pick<Track, "label">): Label {
    return (
      this.job.labels.find(({ id }) => id === track.label) ?? { id: track.label, name: "?", attributes: [] }
    );
  }

  name(track: Track): string {
    return `${this.label(track).name} ${this.roster.number(track.id)}`;
  }

  sighting(track: Track): Sighting | undefined {
    return this.paths.course(track)[this.frame];
  }

  editable(track: Track): boolean {
    return !this.frozen.value && !this.locked.value.includes(track.id);
  }

  say(text: string): void {
    this.notice.value = { text };
  }

  set(change: Partial<State>): void {
    this.state.value = { ...this.state.value, ...change };
  }

  /** Adds a track, or replaces the one with its id. */
  put(track: Track): void {
    const tracks = this.tracks.value;
    const index = tracks.findIndex(({ id }) => id === track.id);
    this.set({ tracks: index < 0 ? [...tracks, track] : tracks.with(index, track) });
  }

  remove(track: Track): void {
    this.set({ tracks: this.tracks.value.filter(({ id }) => id !== track.id) });
  }

  /** Runs `change` as one undo step. Every edit passes here, so frozen work and locked tracks stay as they are. */
  act(change: () => void, series?: string): void {
    if (this.frozen.value) return;
    if (this.acting) return change();
    batch(() => {
      const [before, frame] = [this.state.value, this.frame];
      this.acting = true;
      try {
        change();
      } finally {
        this.acting = false;
      }
      const after = this.state.value;
      const locked = before.tracks.find((track) => !this.editable(track) && !after.tracks.includes(track));
      if (locked || after.tracks.length > MOST_TRACKS) {
        this.state.value = before;
        this.playhead.seek(frame);
        this.say(
          locked
            ? `${this.name(locked)} is locked. Press L to unlock it.`
            : `A job holds at most ${MOST_TRACKS} objects.`,
        );
      } else if (after !== before) {
        this.history.record({ before, after, frame, series });
      }
    });
  }
}
