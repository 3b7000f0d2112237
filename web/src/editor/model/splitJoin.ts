import { withAttributes, withLink } from "./edits";
import { outsideFor, visibility, visibleSpans } from "./spans";
import { changeAt, timelineOf } from "./timeline";
import type { Box, Change, KeyFrame, Track } from "./types";

type Rewrite = <T extends Change["value"]>(pick: (track: Track) => Change<T>[]) => Change<T>[];

function rebuilt(track: Track, keys: KeyFrame[], visible: boolean[], ids: string[], rewrite: Rewrite): Track {
  const attributes = ids.map((id) => [id, rewrite((source) => timelineOf(source, id))] as const);
  const occluded = rewrite((source) => source.occluded);
  const outside = outsideFor(visible, keys);
  return withAttributes({ ...track, keys, outside, occluded }, Object.fromEntries(attributes));
}

/**
 * Splits a track in two: the frames before `frame`, which must include a key frame, and the rest, with the
 * new `id`. `box` is the box shown on `frame`, and becomes a key frame only if the second track would have
 * none. The link to an earlier segment stays with the first.
 */
export function split(track: Track, frames: number, frame: number, box: Box, id: string): [Track, Track] {
  const visible = visibility(track, frames);
  const ids = Object.keys(track.attributes);
  const later = track.keys.filter((key) => key.frame >= frame);
  return [
    rebuilt(
      track,
      track.keys.filter((key) => key.frame < frame),
      visible.with(frame, false).fill(false, frame),
      ids,
      (pick) => pick(track).filter((change) => change.frame < frame),
    ),
    rebuilt(
      withLink({ ...track, id }, undefined),
      later.length ? later : [{ frame, box }],
      visible.fill(false, 0, frame),
      ids,
      (pick) => {
        const held = changeAt(pick(track), frame);
        const rest = pick(track).filter((change) => change.frame > frame);
        return held ? [{ frame, value: held.value }, ...rest] : rest;
      },
    ),
  ];
}

/**
 * Joins two tracks into one with `track`'s id, visible wherever either was. Where both were, it has only the
 * key frames and values of `preferred`. Its link to an earlier segment is that of the first to appear, or
 * else the other's.
 */
export function join(track: Track, other: Track, frames: number, preferred = track): Track {
  const sources = (preferred === track ? [track, other] : [other, track]).map((source) => ({
    source,
    visible: visibility(source, frames),
  }));
  const owners = Array.from(
    { length: frames },
    (_, frame) => sources.find(({ visible }) => visible[frame])?.source,
  );
  const keys = sources
    .flatMap(({ source }) => source.keys.filter((key) => owners[key.frame] === source))
    .sort((a, b) => a.frame - b.frame);
  const ids = Object.keys({ ...track.attributes, ...other.attributes });
  const start = (one: Track) => visibleSpans(one, frames)[0]?.first ?? frames;
  const [early, late] = start(other) < start(track) ? [other, track] : [track, other];
  const linked = withLink(track, early.continues ?? late.continues);
  return rebuilt(linked, keys.length ? keys : track.keys, owners.map(Boolean), ids, (pick) => {
    const merged: ReturnType<typeof pick> = [];
    owners.forEach((owner, frame) => {
      if (!owner) return;
      const change = changeAt(pick(owner), frame);
      const held = merged.at(-1)?.value;
      // A value that one track set must not run on into the frames where the other left it untouched.
      const ended = held ? ((held === true ? false : null) as typeof held) : undefined;
      const value = change?.value ?? ended;
      if (value !== undefined && (value !== held || change?.frame === frame)) merged.push({ frame, value });
    });
    return merged;
  });
}
