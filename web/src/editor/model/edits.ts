import { outsideChanges, outsideFor, spanAt, visibility } from "./spans";
import { changeAt, timelineOf, withEntry, withoutFrame } from "./timeline";
import type { Box, Change, Job, KeyFrame, Label, Link, Track } from "./types";

const ANCHOR_CLEARANCE_SECONDS = 0.5;

export function newTrack(id: string, label: string, frame: number, box: Box): Track {
  return { id, label, keys: [{ frame, box }], outside: [], occluded: [], attributes: {} };
}

export function withKey(track: Track, frame: number, box: Box): Track {
  return { ...track, keys: withEntry(track.keys, { frame, box }) };
}

/**
 * Adds a person's key frame, and removes the anchors near it, which would pull the path straight back to the
 * boxes that were wrong. The anchors at the ends of its visible span stay.
 */
export function withPlacedKey(
  track: Track,
  job: Pick<Job, "frames" | "rate">,
  frame: number,
  box: Box,
): Track {
  const { first, last } = spanAt(track, job.frames, frame) ?? { first: frame, last: frame };
  const near = (at: number) =>
    first < at && at < last && Math.abs(at - frame) <= ANCHOR_CLEARANCE_SECONDS * job.rate;
  return withKey(
    { ...track, keys: track.keys.filter((key) => !(key.anchor && near(key.frame))) },
    frame,
    box,
  );
}

/**
 * Has the tracker fill the frames between two boxes afresh. Both become a person's key frames, the key frames
 * and anchors between them go, and the object is visible throughout.
 */
export function withRangeCleared(track: Track, frames: number, ends: [KeyFrame, KeyFrame]): Track {
  const [a, b] = ends;
  const keys = track.keys.filter(({ frame }) => (frame - a.frame) * (frame - b.frame) > 0);
  const visible = visibility(track, frames).fill(
    true,
    Math.min(a.frame, b.frame),
    Math.max(a.frame, b.frame),
  );
  const keyed = ends.reduce((one, { frame, box }) => withKey(one, frame, box), { ...track, keys });
  return { ...keyed, outside: outsideFor(visible, keyed.keys) };
}

export function hasPlacedKey(track: Track, frame: number): boolean {
  return track.keys.some((key) => key.frame === frame && !key.anchor);
}

export function withoutKey(track: Track, frame: number): Track {
  return { ...track, keys: withoutFrame(track.keys, frame) };
}

/** Makes the object visible, or not, on the frames between `a` and `b` (both included) and no others. */
export function withVisible(track: Track, frames: number, a: number, b: number, visible: boolean): Track {
  const wanted = visibility(track, frames).fill(visible, Math.min(a, b), Math.max(a, b) + 1);
  return { ...track, outside: outsideFor(wanted, track.keys) };
}

// In the three functions below, undefined takes the frame's change away and leaves it untouched.
function changed<T>(timeline: readonly Change<T>[], frame: number, value: T | undefined): Change<T>[] {
  return value === undefined ? withoutFrame(timeline, frame) : withEntry(timeline, { frame, value });
}

export function withOutside(track: Track, frame: number, value: boolean | undefined): Track {
  // A change before the first key frame would cancel the implicit start there, so make that explicit first.
  const timeline = value && frame < track.keys[0]!.frame ? outsideChanges(track) : track.outside;
  return { ...track, outside: changed(timeline, frame, value) };
}

export function withOccluded(track: Track, frame: number, value: boolean | undefined): Track {
  return { ...track, occluded: changed(track.occluded, frame, value) };
}

export function withAttribute(
  track: Track,
  id: string,
  frame: number,
  value: boolean | string | undefined,
): Track {
  const timeline = changed(timelineOf(track, id), frame, value);
  return withAttributes(track, { ...track.attributes, [id]: timeline });
}

/** Empty timelines are dropped, as the server drops them. */
export function withAttributes(track: Track, attributes: Track["attributes"]): Track {
  const kept = Object.entries(attributes).filter(([, timeline]) => timeline.length);
  return { ...track, attributes: Object.fromEntries(kept) };
}

export function withLink({ continues: _, ...track }: Track, continues: Link): Track {
  return continues ? { ...track, continues } : track;
}

export function withChecked({ checked: _, ...track }: Track, checked: boolean): Track {
  return checked ? { ...track, checked } : track;
}

export function isOutside(track: Track, frame: number): boolean {
  return changeAt(outsideChanges(track), frame)?.value ?? true;
}

export function isOccluded(track: Track, frame: number): boolean {
  return changeAt(track.occluded, frame)?.value ?? false;
}

/** The names of the attributes whose values `relabelled` would drop. */
export function lostByRelabelling(track: Track, from: Label, to: Label): string[] {
  const described = (one: Track, label: Label) =>
    label.attributes.filter(({ id }) => timelineOf(one, id).length).map(({ name }) => name);
  const kept = described(relabelled(track, from, to), to);
  return described(track, from).filter((name) => !kept.includes(name));
}

/** Keeps the values of attributes that the new label has too, under the same name. */
export function relabelled(track: Track, from: Label, to: Label): Track {
  const timelines = to.attributes.map(({ id, name, choices }) => {
    const twin = from.attributes.find((attribute) => attribute.name === name);
    const fits = ({ value }: Change) =>
      value === null || (typeof value === "string" ? choices.includes(value) : !choices.length);
    const timeline = twin ? timelineOf(track, twin.id) : [];
    return [id, timeline.every(fits) ? timeline : []] as const;
  });
  return withAttributes({ ...track, label: to.id }, Object.fromEntries(timelines));
}
