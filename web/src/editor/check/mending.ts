/** What a person can say of a crop, and the edit that each makes. Call them inside `Workspace.edit`. */

import { centre } from "../model/boxes";
import { withChecked, withKey, withVisible } from "../model/edits";
import {
  contains,
  outsideFor,
  type Span,
  spanAt,
  spansTogether,
  visibility,
  visibleSpans,
} from "../model/spans";
import { join, split, swap, without } from "../model/splitJoin";
import type { Box, KeyFrame, Track } from "../model/types";
import type { Workspace } from "../workspace";
import { proposedAbsences, type Tile } from "./tiles";

const LONGEST_FILLED_SECONDS = 1; // of the gap between two joined tracks
const DOUBTFUL = 0.5; // confidence

export function accept(work: Workspace, track: Track): void {
  work.put(withChecked(without(track, proposedAbsences(work, track), work.shown) ?? track, true));
}

/**
 * The person has seen the box on this crop to be wrong, so the anchors go that lie between the crops on either
 * side. So do the doubtful ones that follow them.
 */
function withoutAnchorsAt(work: Workspace, { track, frame, previous, next }: Tile): KeyFrame[] {
  const shown = work.shown(track);
  const holds = (key: KeyFrame) =>
    !key.anchor ||
    !shown[key.frame] ||
    ((key.frame <= previous || key.frame >= next) && shown[key.frame]!.confidence >= DOUBTFUL);
  const from = track.keys.findLast((key) => key.frame < frame && holds(key))?.frame ?? -1;
  const to = track.keys.find((key) => key.frame > frame && holds(key))?.frame ?? Infinity;
  const span = spanAt(track, work.job.frames, frame);
  return track.keys.filter(
    (key) => key.frame <= from || key.frame >= to || !span || !contains(span, key.frame),
  );
}

export function redraw(work: Workspace, tile: Tile, box: Box): void {
  const { track, frame, gap } = tile;
  const { frames } = work.job;
  const visible = visibility(track, frames);
  if (gap) visible.fill(true, gap.first, gap.last + 1);
  const { keys } = withKey({ ...track, keys: gap ? track.keys : withoutAnchorsAt(work, tile) }, frame, box);
  work.put({ ...track, keys, outside: outsideFor(visible, keys) });
}

function hide(work: Workspace, track: Track, span: Span): void {
  const rest = without(track, [span], work.shown);
  if (rest) work.put(rest);
  else work.showNotice(`That would leave no box of ${work.name(track)}. Press X to remove it.`);
}

/** The frames that are nearer to this crop than to those on either side. */
function framesOf({ frame, previous, next }: Tile): Span {
  return { first: Math.floor((previous + frame) / 2) + 1, last: Math.ceil((frame + next) / 2) - 1 };
}

export function goneFromHere(work: Workspace, tile: Tile): void {
  hide(work, tile.track, { ...framesOf(tile), last: work.lastFrame });
}

export function notThereYet(work: Workspace, tile: Tile): void {
  hide(work, tile.track, { ...framesOf(tile), first: 0 });
}

export function hiddenHere(work: Workspace, tile: Tile): void {
  hide(work, tile.track, framesOf(tile));
}

/** Makes the frames from `frame` on an object of their own, and returns it. */
export function splitOff(work: Workspace, track: Track, frame: number): Track | undefined {
  const parts = split(track, frame, () => work.trackNumbers.newId(), work.shown);
  if (!parts) return void work.showNotice(`${work.name(track)} has no box before this one.`);
  work.put(parts[0]);
  work.put(withChecked(parts[1], false));
  work.showNotice(`The rest is now ${work.name(parts[1])}.`);
  return parts[1];
}

export function someoneElse(work: Workspace, tile: Tile): void {
  splitOff(work, tile.track, framesOf(tile).first);
}

/** Where both have a box, `track`'s counts. The tracker fills a short gap, if a sheet is still to show it. */
function joined(work: Workspace, track: Track, other: Track): Track {
  const { frames, rate } = work.job;
  const both = join(track, other, work.shown);
  if (spansTogether(track, other, frames).length) return both;
  const [early, late] = [track, other]
    .map((one) => visibleSpans(one, frames))
    .sort((a, b) => a[0]!.first - b[0]!.first);
  const [end, start] = [early!.at(-1)!.last, late![0]!.first];
  const isShort = end + 1 < start && start - end <= LONGEST_FILLED_SECONDS * rate;
  return isShort && !both.checked ? withVisible(both, frames, end, start, true) : both;
}

export function merge(work: Workspace, track: Track, other: Track): void {
  work.put(joined(work, track, other));
  work.remove(other);
}

/** The frame, after `from` and up to `to`, on which two tracks are closest. */
export function closestFrame(work: Workspace, a: Track, b: Track, from: number, to: number): number {
  const distance = (frame: number) => {
    const [ours, theirs] = [a, b]
      .map((track) => work.shown(track)[frame])
      .map((shown) => shown && centre(shown.box));
    return ours && theirs ? Math.hypot(ours.x - theirs.x, ours.y - theirs.y) : Number.MAX_VALUE;
  };
  return (
    Array.from({ length: to - from }, (_, i) => to - i).sort((m, n) => distance(m) - distance(n))[0] ?? to
  );
}

/** The crop's object has `other`'s box there, so its track takes `other`'s boxes from there on. */
export function takeOver(work: Workspace, { track, frame, previous, gap }: Tile, other: Track): void {
  const own = without(track, proposedAbsences(work, track), work.shown) ?? track;
  if (!gap) {
    const swapped = swap(track, other, closestFrame(work, track, other, previous, frame), work.shown);
    if (swapped) return swapped.forEach((one) => work.put(one));
    return (work.put(join(track, other, work.shown, other)), work.remove(other));
  }
  const forward = gap.direction > 0;
  const parts = split(other, forward ? gap.first + 1 : gap.last, () => other.id, work.shown);
  const [rest, taken] = parts ? (forward ? parts : parts.toReversed()) : [undefined, other];
  work.put(joined(work, own, taken!));
  if (rest) work.put(rest);
  else work.remove(other);
}
