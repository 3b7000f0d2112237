import { signal } from "@preact/signals";
import { type Course, courseOf, type Tracked } from "./course";
import { geometryText } from "./sameness";
import type { Path, Suggestion, Track } from "./types";

/** The tracker's newest path for each track, and what to show while a newer one is on its way. */
export class Paths {
  /** The tracker has been silent for too long to wait for it. */
  readonly stalled = signal(false);
  readonly received = signal<ReadonlyMap<string, Tracked>>(new Map());
  private courses = new Map<string, { geometry: string; path: Path | undefined; course: Course }>();

  constructor(private frames: number) {}

  /** `tracks` are those that the paths were made for. */
  receive(paths: readonly Path[], tracks: readonly Track[]): void {
    const received = new Map(this.received.peek());
    for (const path of paths) {
      const track = tracks.find(({ id }) => id === path.track);
      if (track) received.set(track.id, { track, path });
    }
    if (paths.length) this.received.value = received;
  }

  /** The path made for the track as it now is, if that has arrived. */
  current(track: Track): Path | undefined {
    const entry = this.received.value.get(track.id);
    return entry && geometryText(entry.track) === geometryText(track) ? entry.path : undefined;
  }

  complete(tracks: readonly Track[]): boolean {
    return tracks.every((track) => this.current(track)?.complete);
  }

  /** Undefined until the tracker has been over the whole track. */
  suggestions(track: Track): readonly Suggestion[] | undefined {
    const path = this.current(track);
    return path?.complete ? path.suggestions : undefined;
  }

  course(track: Track): Course {
    const geometry = geometryText(track);
    const received = this.received.value;
    const own = received.get(track.id);
    const path = own?.path;
    let known = this.courses.get(track.id);
    if (!known || known.geometry !== geometry || known.path !== path) {
      known = { geometry, path, course: courseOf(track, this.frames, own, [...received.values()]) };
      this.courses.set(track.id, known);
    }
    return known.course;
  }
}
