import { signal } from "@preact/signals";
import { type DisplayPath, displayPathOf, type ReceivedPath } from "./displayPath";
import { geometryKey } from "./equality";
import type { Path, Track } from "./types";

/** The tracker's newest path for each track, and what to show while a newer one is on its way. */
export class Paths {
  /** True when a path has been awaited for so long that the editor goes on without it. */
  readonly stalled = signal(false);
  readonly received = signal<ReadonlyMap<string, ReceivedPath>>(new Map());
  private displayPaths = new Map<
    string,
    { geometry: string; path: Path | undefined; displayPath: DisplayPath }
  >();

  constructor(private frames: number) {}

  /** Stores paths from the server. `tracks` are the versions of the tracks that they were computed for. */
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
    return entry && geometryKey(entry.track) === geometryKey(track) ? entry.path : undefined;
  }

  complete(tracks: readonly Track[]): boolean {
    return tracks.every((track) => this.current(track)?.complete);
  }

  displayPath(track: Track): DisplayPath {
    const geometry = geometryKey(track);
    const received = this.received.value;
    const own = received.get(track.id);
    const path = own?.path;
    let known = this.displayPaths.get(track.id);
    if (!known || known.geometry !== geometry || known.path !== path) {
      known = { geometry, path, displayPath: displayPathOf(track, this.frames, own, [...received.values()]) };
      this.displayPaths.set(track.id, known);
    }
    return known.displayPath;
  }
}
