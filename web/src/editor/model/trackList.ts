import { computed, signal } from "@preact/signals";
import type { DisplayPath } from "./displayPath";
import type { Shown } from "./splitJoin";
import type { Track } from "./types";

/** A track passes if it meets every part that is set. */
export interface Filter {
  label?: string;
  /** It has a box on fewer frames than this. */
  shorterThan?: number;
  /** The mean confidence of its machine's boxes is under this, from 0 to 1. */
  confidenceUnder?: number;
}

/** A confidence of 0 says that nobody measured the box. With no measured box, the result is 1. */
function meanConfidence(displayPath: DisplayPath): number {
  const measured = displayPath.flatMap((one) => (one && one.source !== "key" && one.confidence) || []);
  return measured.length ? measured.reduce((a, b) => a + b) / measured.length : 1;
}

/** The tracks that the timeline lists, and those of them that are marked to be changed together. */
export class TrackList {
  /** Null while the filter bar is closed. */
  readonly filter = signal<Filter | null>(null);
  /** In order of their numbers. */
  readonly listed = computed(() => this.sorted().filter((track) => this.passes(track)));
  /** Only listed tracks count, so that nothing out of sight is deleted. */
  readonly marked = computed(() => {
    const ids = this.markedIds.value;
    return ids.size ? this.listed.value.filter(({ id }) => ids.has(id)) : [];
  });
  private markedIds = signal<ReadonlySet<string>>(new Set());
  private lastToggled: string | undefined;

  constructor(
    private sorted: () => Track[],
    private shown: Shown,
  ) {}

  isMarked(id: string): boolean {
    return this.marked.value.some((track) => track.id === id);
  }

  /** Marks just these. Marking any opens the filter bar, which has the actions for them. */
  mark(tracks: readonly Track[]): void {
    this.markedIds.value = new Set(tracks.map(({ id }) => id));
    if (tracks.length) this.filter.value ??= {};
  }

  toggle(track: Track): void {
    const others = this.marked.value.filter(({ id }) => id !== track.id);
    this.mark(this.isMarked(track.id) ? others : [...others, track]);
    this.lastToggled = track.id;
  }

  /** Also marks the rows from the one that was last toggled to this one. */
  markThrough(track: Track): void {
    const listed = this.listed.value;
    const ends = [this.lastToggled, track.id].map((end) => listed.findIndex(({ id }) => id === end));
    if (ends.includes(-1)) return this.toggle(track);
    this.mark([...this.marked.value, ...listed.slice(Math.min(...ends), Math.max(...ends) + 1)]);
  }

  toggleFilterBar(): void {
    this.mark([]);
    this.filter.value = this.filter.value ? null : {};
  }

  private passes(track: Track): boolean {
    const { label, shorterThan, confidenceUnder } = this.filter.value ?? {};
    return (
      (!label || track.label === label) &&
      (!shorterThan || this.shown(track).filter(Boolean).length < shorterThan) &&
      (!confidenceUnder || meanConfidence(this.shown(track)) < confidenceUnder)
    );
  }
}
