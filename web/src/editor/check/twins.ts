import { overlap } from "../model/boxes";
import { visibleSpans } from "../model/spans";
import type { Question, Track } from "../model/types";
import type { Workspace } from "../workspace";
import { SAME_BOX } from "./neighbours";

const MOSTLY = 0.7; // of the frames on which both have a box
const LEAST_DOUBLED = 8; // frames
const TOUCHING = 0.3; // the IoU of one track's last box and another's first
const LONGEST_GAP_SECONDS = 3;

/** A frame on which both have the same box, if they do on most frames that they share. */
function doubledFrame(work: Workspace, a: Track, b: Track): number | undefined {
  const [ours, theirs] = [work.shown(a), work.shown(b)];
  const shared = ours.flatMap((shown, frame) => (shown && theirs[frame] ? frame : []));
  const same = shared.filter((frame) => overlap(ours[frame]!.box, theirs[frame]!.box) >= SAME_BOX);
  return same.length >= Math.max(MOSTLY * shared.length, LEAST_DOUBLED) ? same[same.length >> 1] : undefined;
}

/** The last frame of `early` and the first of `late`, if the second begins just where the first ends. */
function handOver(work: Workspace, early: Track, late: Track): number[] | undefined {
  const { frames, rate } = work.job;
  const [end, start] = [visibleSpans(early, frames).at(-1)?.last, visibleSpans(late, frames)[0]?.first];
  if (end === undefined || start === undefined || start <= end || start - end > LONGEST_GAP_SECONDS * rate)
    return;
  return overlap(work.shown(early)[end]!.box, work.shown(late)[start]!.box) >= TOUCHING
    ? [end, start]
    : undefined;
}

/** Questions about the tracks that look like the same object as `track`, which has just been checked. */
export function twinQuestions(work: Workspace, track: Track): Question[] {
  return work.tracks.value.flatMap((other): Question[] => {
    if (other.id === track.id || other.label !== track.label) return [];
    const doubled = doubledFrame(work, track, other);
    const frames =
      doubled === undefined
        ? other.checked && (handOver(work, track, other) ?? handOver(work, other, track)?.toReversed())
        : [doubled, doubled];
    return frames ? [{ kind: "join", tracks: [track.id, other.id], frames }] : [];
  });
}
