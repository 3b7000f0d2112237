import { batch, computed, signal } from "@preact/signals";
import { Strays } from "./check/strays";
import type { Step } from "./guide/step";
import type { DisplayBox, DisplayPath } from "./model/displayPath";
import { History } from "./model/history";
import { Paths } from "./model/paths";
import { TrackList } from "./model/trackList";
import { TrackNumbers } from "./model/trackNumbers";
import { sharedSpans } from "./model/sharedFrames";
import type { Job, Label, Track } from "./model/types";
import { View } from "./stage/view";
import { intendedFrame, type Playhead } from "./video/playhead";

const MAX_TRACKS = 500; // the server's limit for a job

/** The state that undo restores. `selected`, `locked` and `hidden` hold track ids. */
export interface State {
  tracks: readonly Track[];
  /** The guide's remaining steps, the current one first. */
  steps: readonly Step[];
  selected: string | null;
  locked: readonly string[];
  hidden: readonly string[];
}

/** "join" and "swap" wait for a second object, and "range" for a second frame. */
export type Tool = "draw" | "join" | "swap" | "range";

/** A dialog that must be answered before an edit is made. It can also be cancelled. */
export interface Choice {
  title: string;
  text: string;
  options: { label: string; run(): void }[];
}

/**
 * The editor's store: one job's tracks, selection and undo history. It uses neither the DOM nor the server.
 */
export class Workspace {
  readonly state;
  readonly tracks = computed(() => this.state.value.tracks);
  readonly steps = computed(() => this.state.value.steps);
  readonly locked = computed(() => this.state.value.locked);
  readonly hidden = computed(() => this.state.value.hidden);
  readonly selected = computed(() => this.track(this.state.value.selected));
  readonly history = new History<State>();

  /** The carried-over tracks and the questions that the guide has queued, so that none comes twice. */
  readonly offered = new Set<string>();
  readonly guided;
  /** No edits are taken: the job is being submitted, or is no longer this tab's to change. */
  readonly readOnly;
  /** The segment is finished already, and this job is to replace that work. */
  readonly correcting;
  /** Where the segment lies. It changes while the video is still being cut. */
  readonly position;
  readonly shared = computed(() =>
    sharedSpans({ ...this.job, ...this.position.value }, this.correcting.value),
  );
  readonly tool = signal<Tool | null>(null);
  /** The frame on which the tool "range" was begun. */
  rangeStart = 0;
  /** In CSS pixels, once the person has changed it. */
  readonly timelineHeight = signal<number | null>(null);
  /** The search for missing objects has shown the video up to this frame, with no jump of over a second. */
  watchedTo = 0;
  readonly dimOthers = signal(false);
  /** A message over the video, which goes away after a few seconds. */
  readonly notice = signal<{ text: string } | null>(null);
  /** A message in the side panel, which stays until the person dismisses it or submits. */
  readonly remark = signal<string | null>(null);
  readonly choice = signal<Choice | null>(null);
  readonly paths;
  readonly strays;
  readonly trackNumbers;
  readonly list;
  readonly view;
  readonly lastFrame;
  private editing = false;

  constructor(
    readonly job: Job,
    readonly playhead: Playhead,
  ) {
    this.state = signal<State>({ tracks: job.tracks, steps: [], selected: null, locked: [], hidden: [] });
    this.guided = signal(job.schedule.mode !== "free");
    this.readOnly = signal(job.state !== "leased");
    this.position = signal({ place: job.place, shared: job.shared });
    this.correcting = signal(!!job.place?.finished);
    this.paths = new Paths(job.frames);
    this.trackNumbers = new TrackNumbers(
      [...job.tracks, ...job.carry_over].map((track) => track.id),
      job.place,
      (id) => this.tracks.peek().find((track) => track.id === id)?.continues,
    );
    const number = ({ id }: Track) => this.trackNumbers.number(id);
    this.list = new TrackList(() => this.tracks.value.toSorted((a, b) => number(a) - number(b)), this.shown);
    // A proposed track that the person has removed still accounts for its detections.
    const removed = () => job.tracks.filter(({ id }) => !this.track(id));
    this.strays = new Strays(job.rate, () => [...this.tracks.value, ...removed()].map(this.shown));
    this.view = new View(job);
    this.lastFrame = job.frames - 1;
  }

  get frame(): number {
    return this.playhead.frame.value;
  }

  /** Whether the video is neither playing nor seeking. */
  get isStill(): boolean {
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
    return `${this.label(track).name} ${this.trackNumbers.number(track.id)}`;
  }

  /** Whether a click on an object picks it for the tool, and does not select it. */
  get picksObject(): boolean {
    return this.tool.value === "join" || this.tool.value === "swap";
  }

  /** The track's boxes on every frame. */
  readonly shown = (track: Track): DisplayPath => this.paths.displayPath(track);

  /** The track's box on the current frame, or undefined if it is outside there. */
  displayBox(track: Track): DisplayBox | undefined {
    return this.shown(track)[this.frame];
  }

  editable(track: Track): boolean {
    return !this.readOnly.value && !this.locked.value.includes(track.id);
  }

  showNotice(text: string): void {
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

  /**
   * Runs `change` as one undo step, and reverts it if it touches a locked track or exceeds the track limit.
   * Does nothing while read-only. Consecutive edits with the same `series` are undone together.
   */
  edit(change: () => void, series?: string): void {
    if (this.readOnly.value) return;
    if (this.editing) return change();
    batch(() => {
      const [before, frame] = [this.state.value, intendedFrame(this.playhead)];
      this.editing = true;
      try {
        change();
      } finally {
        this.editing = false;
      }
      const after = this.state.value;
      const locked = before.tracks.find((track) => !this.editable(track) && !after.tracks.includes(track));
      if (locked || after.tracks.length > MAX_TRACKS) {
        this.state.value = before;
        this.playhead.seek(frame);
        this.showNotice(
          locked
            ? `${this.name(locked)} is locked. Press L to unlock it.`
            : `A job holds at most ${MAX_TRACKS} objects.`,
        );
      } else if (after !== before) {
        this.history.record({ before, after, frame, series });
      }
    });
  }
}
