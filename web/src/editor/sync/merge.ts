import { sameTrack } from "../model/sameness";
import type { Track } from "../model/types";

/** A change to one track that the server may not have. Null is a track that does not exist. */
export interface Unsaved {
  id: string;
  mine: Track | null;
  /** What this editor last saw on the server, and what it has sent since without hearing back. */
  known: (Track | null)[];
}

const byId = (tracks: readonly Track[]) => new Map(tracks.map((track) => [track.id, track]));

/** `sent` are edits that may or may not have reached the server. */
export function differences(
  saved: readonly Track[],
  tracks: readonly Track[],
  sent: readonly Unsaved[] = [],
) {
  const [before, now] = [byId(saved), byId(tracks)];
  const unanswered = new Map(sent.map((edit) => [edit.id, [...edit.known, edit.mine]]));
  return [...new Set([...now.keys(), ...before.keys(), ...unanswered.keys()])].flatMap((id): Unsaved[] => {
    const mine = now.get(id) ?? null;
    const known = [before.get(id) ?? null, ...(unanswered.get(id) ?? [])].filter(
      (track, i, all) => all.findIndex((other) => sameTrack(track, other)) === i,
    );
    return known.every((track) => sameTrack(track, mine)) ? [] : [{ id, mine, known }];
  });
}

/** The edits that would overwrite something made elsewhere. */
export function clashes(theirs: readonly Track[], edits: readonly Unsaved[]): Unsaved[] {
  const stored = byId(theirs);
  return edits.filter(
    ({ id, mine, known }) => ![mine, ...known].some((track) => sameTrack(track, stored.get(id))),
  );
}

export function applied(tracks: readonly Track[], edits: readonly Unsaved[]): Track[] {
  const merged = byId(tracks);
  for (const { id, mine } of edits) {
    if (mine) merged.set(id, mine);
    else merged.delete(id);
  }
  return [...merged.values()];
}
