/** Edits that give boxes to another track, and leave every box where it is. */

import type { DisplayPath } from "./displayPath";
import { withAttributes, withChecked, withLink } from "./edits";
import { contains, keysIn, outsideFor, type Span, visibleSpans } from "./spans";
import { changeAt, timelineOf, withEntry } from "./timeline";
import type { Change, KeyFrame, Track } from "./types";

/** The boxes that are shown for a track, such as `Workspace.shown`. */
export type Shown = (track: Track) => DisplayPath;

/** For each frame, the track whose box is taken there, if any. */
type Owners = readonly (Track | undefined)[];

type PickTimeline<T> = (track: Track) => Change<T>[];
type Rewrite = <T extends Change["value"]>(pick: PickTimeline<T>) => Change<T>[];

/** The owner of each frame is the first of its `candidates` that is visible there. */
function ownersOf(frames: number, shown: Shown, candidates: (frame: number) => Track[]): Owners {
  return Array.from({ length: frames }, (_, frame) => candidates(frame).find((one) => shown(one)[frame]));
}

/**
 * The owners' key frames, and anchors that keep the other boxes in place: on both sides of a change of owner,
 * and in a run of frames that has no key frame. A straight line that waits for the tracker is not kept.
 */
function keysOf(owners: Owners, shown: Shown): KeyFrame[] {
  return owners.flatMap((owner, first) => {
    if (!owner || owners[first - 1] === owner) return [];
    let last = first;
    while (owners[last + 1] === owner) last++;
    const path = shown(owner);
    const anchor = (frame: number): KeyFrame => ({ frame, box: path[frame]!.box, anchor: true });
    let keys = keysIn(owner, { first, last });
    for (const frame of [...(owners[first - 1] ? [first] : []), ...(owners[last + 1] ? [last] : [])]) {
      const { source, confidence } = path[frame]!;
      const waits = source === "provisional" && !confidence;
      if (!waits && !keys.some((key) => key.frame === frame)) keys = withEntry(keys, anchor(frame));
    }
    return keys.length ? keys : [anchor(first)];
  });
}

/** On each frame, the owner's value. */
function ownersValues<T extends Change["value"]>(owners: Owners, pick: PickTimeline<T>): Change<T>[] {
  const merged: Change<T>[] = [];
  owners.forEach((owner, frame) => {
    if (!owner) return;
    const change = changeAt(pick(owner), frame);
    const held = merged.at(-1)?.value;
    // A value that one track set must not run on into the frames where the other left it untouched.
    const ended = held ? ((held === true ? false : null) as T) : undefined;
    const value = change?.value ?? ended;
    if (value !== undefined && (value !== held || change?.frame === frame)) merged.push({ frame, value });
  });
  return merged;
}

/** `track` with the owners' boxes, of which there must be one. `attribute` makes each attribute's timeline. */
function rebuilt(
  track: Track,
  owners: Owners,
  shown: Shown,
  attribute: Rewrite = (pick) => ownersValues(owners, pick),
): Track {
  const keys = keysOf(owners, shown);
  const ids = [...new Set([track, ...owners])].flatMap((one) => Object.keys(one?.attributes ?? {}));
  const attributes = ids.map((id) => [id, attribute((source) => timelineOf(source, id))] as const);
  const occluded = ownersValues(owners, (source) => source.occluded);
  const outside = outsideFor(owners.map(Boolean), keys);
  const checked = owners.every((owner) => !owner || owner.checked);
  return withAttributes(
    withChecked({ ...track, keys, outside, occluded }, checked),
    Object.fromEntries(attributes),
  );
}

/** The track with no box in these spans. Returns undefined if it would have none at all. */
export function without(track: Track, spans: readonly Span[], shown: Shown): Track | undefined {
  if (!spans.length) return track;
  const owners = ownersOf(shown(track).length, shown, (n) =>
    spans.some((span) => contains(span, n)) ? [] : [track],
  );
  return owners.some(Boolean) ? rebuilt(track, owners, shown) : undefined;
}

/**
 * Splits a track in two: the frames before `frame`, and the rest, with a new id. `frame` may be one on
 * which it is outside. The link to an earlier segment stays with the first. Returns undefined if either part
 * would have no box.
 */
export function split(
  track: Track,
  frame: number,
  newId: () => string,
  shown: Shown,
): [Track, Track] | undefined {
  const part = (later: boolean) =>
    ownersOf(shown(track).length, shown, (n) => (n >= frame === later ? [track] : []));
  const [early, late] = [part(false), part(true)];
  if (!early.some(Boolean) || !late.some(Boolean)) return undefined;
  return [rebuilt(track, early, shown), rebuilt(withLink({ ...track, id: newId() }, undefined), late, shown)];
}

/**
 * Joins two tracks into one with `track`'s id, visible wherever either was. Where both were, it has only the
 * boxes and values of `preferred`. Its link to an earlier segment is that of the first to appear, or else the
 * other's.
 */
export function join(track: Track, other: Track, shown: Shown, preferred = track): Track {
  const sources = preferred === track ? [track, other] : [other, track];
  const owners = ownersOf(shown(track).length, shown, () => sources);
  const start = (one: Track) => visibleSpans(one, owners.length)[0]?.first ?? owners.length;
  const [early, late] = start(other) < start(track) ? [other, track] : [track, other];
  const linked = withLink(track, early.continues ?? late.continues);
  return owners.some(Boolean) ? rebuilt(linked, owners, shown) : linked;
}

/**
 * Gives each of two tracks the other's boxes from `frame` on. An attribute describes the object, so its value
 * holds across `frame`, and only later changes go with the boxes. Returns undefined if either would be left
 * with no box, or if neither has one from `frame` on.
 */
export function swap(a: Track, b: Track, frame: number, shown: Shown): [Track, Track] | undefined {
  if (![a, b].some((one) => shown(one).slice(frame).some(Boolean))) return undefined;
  const crossed = (early: Track, late: Track) => {
    const owners = ownersOf(shown(a).length, shown, (n) => [n < frame ? early : late]);
    if (!owners.some(Boolean)) return undefined;
    return rebuilt(early, owners, shown, (pick) => [
      ...pick(early).filter((change) => change.frame < frame),
      ...pick(late).filter((change) => change.frame >= frame),
    ]);
  };
  const [first, second] = [crossed(a, b), crossed(b, a)];
  return first && second && [first, second];
}
