/** Which frames a track's sheet shows. */

import { regionAround } from "../../ui/CropView";
import { centre, clamp } from "../model/boxes";
import type { DisplayBox, DisplayPath } from "../model/displayPath";
import { contains, keysIn, placedKeys, type Span, spanAt } from "../model/spans";
import type { Box, Direction, Job, Track } from "../model/types";
import type { Workspace } from "../workspace";

const MAX_REGULAR = 21; // crops on one sheet
const LEAST_REGULAR = 3;
const LEAST_STEP = 8; // frames
const UNSURE = 0.6; // confidence
const EMPTY_REACH = 3; // times the box's length: an empty crop shows more, since its place is a guess

/** One crop of a sheet. */
export interface Tile {
  track: Track;
  frame: number;
  /** Undefined before, after and between the frames on which the track has a box. */
  shown: DisplayBox | undefined;
  region: Box;
  /** The frames of the track's crops on either side, or -1 and the job's length where there is none. */
  previous: number;
  next: number;
  /** Of an empty crop: where the object would be, and the frames that the track gains if it is there. */
  gap?: Span & { expected: Box; direction: Direction };
}

/**
 * The frames on which the tracker says that the object is out of sight. Its last answer holds until the next
 * arrives, apart from where a person has drawn a box since.
 */
export function proposedAbsences(work: Workspace, track: Track): Span[] {
  if (track.checked) return [];
  const shown = work.shown(track);
  const absences = work.paths.received.value.get(track.id)?.path.absences ?? [];
  return absences
    .map(({ first, last }) => {
      const end = shown.findIndex((box, frame) => frame > first && !box);
      return { first, last: last ?? (end < 0 ? work.lastFrame : end - 1) };
    })
    .filter((span) => !track.keys.some((key) => contains(span, key.frame) && shown[key.frame]));
}

/** The track's boxes as they will be once its sheet is accepted. */
function sheetPath(work: Workspace, track: Track): DisplayPath {
  const absences = proposedAbsences(work, track);
  return work
    .shown(track)
    .map((box, frame) => (absences.some((span) => contains(span, frame)) ? undefined : box));
}

function spansOf(path: DisplayPath): Span[] {
  const spans: Span[] = [];
  path.forEach((box, frame) => {
    if (box && path[frame - 1]) spans.at(-1)!.last = frame;
    else if (box) spans.push({ first: frame, last: frame });
  });
  return spans;
}

/** The frames between a track's regular crops. */
function stepOf(job: Job, path: DisplayPath): number {
  const length = path.filter(Boolean).length;
  let step = job.crop_spacing;
  while (length > step * MAX_REGULAR) step *= 2;
  while (length < step * LEAST_REGULAR && step > LEAST_STEP) step = Math.ceil(step / 2);
  return step;
}

/**
 * Whether a person has cut the track off at this end of a span, halfway between two crops. Any other end has a
 * key frame or an anchor, or the track goes on in a proposed absence or in the next segment.
 */
function isCut(work: Workspace, track: Track, end: number, outward: Direction): boolean {
  const beyond = end + outward;
  const ends = beyond >= 0 && beyond <= work.lastFrame && !work.shown(track)[beyond];
  // A cut that leaves a span with no key frame gives it one anchor.
  const keys = keysIn(track, spanAt(track, work.job.frames, end)!);
  return ends && !keys.some((key) => key.frame === end && (!key.anchor || keys.length > 1));
}

/** The key frames, a regular grid, a frame near each end, and halfway between where the tracker is unsure. */
function boxedFrames(
  work: Workspace,
  track: Track,
  path: DisplayPath,
  step: number,
  wanted: readonly number[],
): number[] {
  const { job } = work;
  const placed = placedKeys(track, job.frames).map((key) => key.frame);
  const frames = new Set([...placed, ...wanted].filter((frame) => path[frame]));
  for (const span of spansOf(path)) {
    const add = (frame: number, clearance: number) => {
      const crowded = [...frames].some(
        (other) => contains(span, other) && Math.abs(other - frame) < clearance,
      );
      if (contains(span, frame) && !crowded) frames.add(frame);
    };
    // On its very first and last frames an object is mostly a sliver, which nobody can judge.
    const inset = Math.round(Math.min(step / 4, (span.last - span.first) / 2));
    const from = span.first ? span.first + inset : 0;
    const to = span.last < work.lastFrame ? span.last - inset : span.last;
    if (to === work.lastFrame) add(to, step / 4);
    const start = step * Math.floor(from / step);
    for (let frame = start; frame <= to; frame += step) if (frame >= from) add(frame, step / 3);
    if (!isCut(work, track, span.first, -1)) add(from, step / 2);
    if (!isCut(work, track, span.last, 1)) add(to, step / 2);
    for (let frame = start + (step >> 1); frame <= to && step >= job.gop_frames; frame += step)
      if (frame >= from && path[frame]?.source === "tracked" && path[frame]!.confidence < UNSURE)
        add(frame, step >> 1);
    add((span.first + span.last) >> 1, Infinity);
  }
  return [...frames];
}

/** Where an object would be on `frame` if it went on as it did up to `end`, the last frame with its box. */
function expectedBox(job: Job, path: DisplayPath, end: number, frame: number): Box {
  const { box } = path[end]!;
  const back = end - frame;
  const [now, before] = [centre(box), centre(path[end + back]?.box ?? box)];
  const x = clamp(2 * now.x - before.x, 0, job.width) - now.x;
  const y = clamp(2 * now.y - before.y, 0, job.height) - now.y;
  return [box[0] + x, box[1] + y, box[2] + x, box[3] + y];
}

type Unlinked = Omit<Tile, "previous" | "next">;

/** The crop `distance` frames beyond a span's `end`, if the frames up to `limit` have no box. */
function emptyTile(
  job: Job,
  track: Track,
  path: DisplayPath,
  end: number,
  limit: number,
  distance: number,
): Unlinked[] {
  if (Math.abs(limit - end) < distance) return [];
  const direction = Math.sign(limit - end) as Direction;
  const frame = end + direction * distance;
  const expected = expectedBox(job, path, end, frame);
  const gap = { first: Math.min(end, limit), last: Math.max(end, limit), expected, direction };
  return [{ track, frame, shown: undefined, region: regionAround([expected], job, EMPTY_REACH), gap }];
}

/** The crops of a track's sheet, in order. Those of the `wanted` frames on which it has a box are among them. */
export function tilesOf(work: Workspace, track: Track, wanted: readonly number[] = []): Tile[] {
  const { job } = work;
  const path = sheetPath(work, track);
  const step = stepOf(job, path);
  const boxed = boxedFrames(work, track, path, step, wanted).map((frame): Unlinked => {
    const shown = path[frame]!;
    return { track, frame, shown, region: regionAround([shown.box], job) };
  });
  const distance = (end: number, outward: Direction) =>
    Math.round(isCut(work, track, end, outward) ? job.crop_spacing / 2 : step / 3);
  const empty = spansOf(path).flatMap(({ first, last }, i, spans) => {
    const [from, to] = [(spans[i - 1]?.last ?? -1) + 1, (spans[i + 1]?.first ?? job.frames) - 1];
    const sharesGap = i > 0 && first - from < job.crop_spacing + 1;
    return [
      ...(sharesGap ? [] : emptyTile(job, track, path, first, from, distance(first, -1))),
      ...emptyTile(job, track, path, last, to, distance(last, 1)),
    ];
  });
  return [...empty, ...boxed]
    .sort((a, b) => a.frame - b.frame)
    .map((tile, i, all) => ({
      ...tile,
      previous: all[i - 1]?.frame ?? -1,
      next: all[i + 1]?.frame ?? job.frames,
    }));
}

export function nearestTile(tiles: readonly Tile[], frame: number): Tile | undefined {
  return tiles.toSorted((a, b) => Math.abs(a.frame - frame) - Math.abs(b.frame - frame))[0];
}
