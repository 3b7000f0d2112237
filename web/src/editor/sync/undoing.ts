import type { Act } from "../model/history";
import type { Track } from "../model/types";
import type { State, Workspace } from "../workspace";
import { differences } from "./merge";

const KEY = "keytrack.history.1";
const MOST_ACTS = 100; // each way

/** Neighbouring states share nearly all their tracks, so each is written once, and named by its place. */
type Packed = Omit<State, "tracks"> & { tracks: number[] };

interface Kept {
  job: string;
  pool: Track[];
  now: Packed;
  done: Act<Packed>[];
  undone: Act<Packed>[];
}

const converted = <From, To>(acts: readonly Act<From>[], convert: (state: From) => To): Act<To>[] =>
  acts.slice(-MOST_ACTS).map((act) => ({ ...act, before: convert(act.before), after: convert(act.after) }));

export function packHistory({ job, state, history }: Workspace): string {
  const places = new Map<Track, number>();
  const place = (track: Track) => places.get(track) ?? places.set(track, places.size).size - 1;
  const pack = (one: State): Packed => ({ ...one, tracks: one.tracks.map(place) });
  const states = {
    now: pack(state.value),
    done: converted(history.done.value, pack),
    undone: converted(history.undone.value, pack),
  };
  return JSON.stringify({ job: job.id, pool: [...places.keys()], ...states } satisfies Kept);
}

/** Does nothing if the tracks have changed since, for undoing would then take someone else's edits away. */
export function restoreHistory({ job, tracks, history }: Workspace, text: string): void {
  const kept: Kept = JSON.parse(text);
  const unpack = (one: Packed): State => ({ ...one, tracks: one.tracks.map((place) => kept.pool[place]!) });
  if (kept.job !== job.id || differences(unpack(kept.now).tracks, tracks.value).length) return;
  history.done.value = converted(kept.done, unpack);
  history.undone.value = converted(kept.undone, unpack);
}

/** Carries undo over a reload, in the tab's own storage, where it cannot crowd out unsent edits. */
export function keepHistory(work: Workspace): void {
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
