import { sameTrack } from "../model/equality";
import type { Track } from "../model/types";

/** A change to one track that the server may not have. `mine` is the new track, or null if it was deleted. */
export interface UnsavedEdit {
  id: string;
  mine: Track | null;
  /**
   * The versions that the server may hold from this editor: the last one seen, and any sent without a reply.
   */
  known: (Track | null)[];
}

const byId = (tracks: readonly Track[]) => new Map(tracks.map((track) => [track.id, track]));

/**
 * The edits that turn `saved` into `tracks`. `sent` are edits that may or may not have reached the server.
 */
export function diffTracks(
  saved: readonly Track[],
  tracks: readonly Track[],
  sent: readonly UnsavedEdit[] = [],
) {
  const [before, now] = [byId(saved), byId(tracks)];
  const unanswered = new Map(sent.map((edit) => [edit.id, [...edit.known, edit.mine]]));
  return [...new Set([...now.keys(), ...before.keys(), ...unanswered.keys()])].flatMap(
    (id): UnsavedEdit[] => {
      const mine = now.get(id) ?? null;
      const known = [before.get(id) ?? null, ...(unanswered.get(id) ?? [])].filter(
        (track, i, all) => all.findIndex((other) => sameTrack(track, other)) === i,
      );
      return known.every((track) => sameTrack(track, mine)) ? [] : [{ id, mine, known }];
    },
  );
}

/** The edits that would overwrite a change made elsewhere. `theirs` are the server's tracks. */
export function conflictingEdits(theirs: readonly Track[], edits: readonly UnsavedEdit[]): UnsavedEdit[] {
  const stored = byId(theirs);
  return edits.filter(
    ({ id, mine, known }) => ![mine, ...known].some((track) => sameTrack(track, stored.get(id))),
  );
}

export function applyEdits(tracks: readonly Track[], edits: readonly UnsavedEdit[]): Track[] {
  const merged = byId(tracks);
  for (const { id, mine } of edits) {
    if (mine) merged.set(id, mine);
    else merged.delete(id);
  }
  return [...merged.values()];
}
