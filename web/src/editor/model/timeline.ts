import type { Change, Track } from "./types";

/** An attribute's changes. It reads own properties only, since an attribute may be called "constructor". */
export function timelineOf({ attributes }: Track, id: string): Change[] {
  return Object.hasOwn(attributes, id) ? attributes[id]! : [];
}

/** The last change on or before a frame, or undefined if there is none. */
export function changeAt<T>(timeline: readonly Change<T>[], frame: number): Change<T> | undefined {
  return timeline.findLast((change) => change.frame <= frame);
}

export function withoutFrame<T extends { frame: number }>(entries: readonly T[], frame: number): T[] {
  return entries.filter((entry) => entry.frame !== frame);
}

export function withEntry<T extends { frame: number }>(entries: readonly T[], entry: T): T[] {
  return [...withoutFrame(entries, entry.frame), entry].sort((a, b) => a.frame - b.frame);
}
