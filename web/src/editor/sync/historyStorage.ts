import type { UndoEntry } from "../model/history";
import type { Track } from "../model/types";
import type { State, Workspace } from "../workspace";
import { diffTracks } from "./merge";

const KEY = "keytrack.history.1";
const MAX_ENTRIES = 100; // of undo, and of redo

/**
 * A state as browsers have stored it. `tracks` are indexes into `pool`, since consecutive states share nearly
 * all their tracks. `agenda` is the guide's steps.
 */
type Packed = Omit<State, "tracks" | "steps"> & { tracks: number[]; agenda: State["steps"] };

interface StoredHistory {
  job: string;
  pool: Track[];
  now: Packed;
  done: UndoEntry<Packed>[];
  undone: UndoEntry<Packed>[];
}

const converted = <From, To>(
  entries: readonly UndoEntry<From>[],
  convert: (state: From) => To,
): UndoEntry<To>[] =>
  entries
    .slice(-MAX_ENTRIES)
    .map((entry) => ({ ...entry, before: convert(entry.before), after: convert(entry.after) }));

export function packHistory({ job, state, history }: Workspace): string {
  const indexes = new Map<Track, number>();
  const index = (track: Track) => indexes.get(track) ?? indexes.set(track, indexes.size).size - 1;
  const pack = ({ steps, ...one }: State): Packed => ({
    ...one,
    agenda: steps,
    tracks: one.tracks.map(index),
  });
  const states = {
    now: pack(state.value),
    done: converted(history.done.value, pack),
    undone: converted(history.undone.value, pack),
  };
  return JSON.stringify({ job: job.id, pool: [...indexes.keys()], ...states } satisfies StoredHistory);
}

/**
 * Restores what `packHistory` made. Does nothing if the tracks have changed since, for undo would then revert
 * someone else's edits.
 */
export function restoreHistory({ job, tracks, history }: Workspace, text: string): void {
  const stored: StoredHistory = JSON.parse(text);
  const unpack = ({ agenda, ...one }: Packed): State => ({
    ...one,
    steps: agenda,
    tracks: one.tracks.map((index) => stored.pool[index]!),
  });
  if (stored.job !== job.id || diffTracks(unpack(stored.now).tracks, tracks.value).length) return;
  history.done.value = converted(stored.done, unpack);
  history.undone.value = converted(stored.undone, unpack);
}

/** Keeps the undo history over a reload. It uses sessionStorage, where it cannot crowd out unsent edits. */
export function persistHistory(work: Workspace): void {
  const unlessDenied = (use: () => void) => {
    try {
      use();
    } catch {
      // The storage is full, or denied to a framed page. Only the history is lost.
    }
  };
  unlessDenied(() => {
    const text = sessionStorage.getItem(KEY);
    sessionStorage.removeItem(KEY);
    if (text) restoreHistory(work, text);
  });
  addEventListener("pagehide", () => unlessDenied(() => sessionStorage.setItem(KEY, packHistory(work))));
}
