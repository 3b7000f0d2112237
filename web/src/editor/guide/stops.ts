import { keysIn, visibleSpans } from "../model/spans";
import type { Direction, Suggestion, Track } from "../model/types";

export interface StopRules {
  /** The most frames allowed between two key frames. */
  gap: number;
  /** The same beyond a span's last key frame, where the tracker has a key frame on one side only. */
  openGap: number;
  /** Whether a long stretch is cut into equal gaps, so that no stop falls just before its end. */
  evenly: boolean;
  /** Frames on which the tracker asks for a key frame. */
  suggested: readonly number[];
}

/** The first and last frames of visible spans that have no key frame. The object may not really be there. */
export function unkeyedEnds(track: Track, frames: number): number[] {
  const ends = new Set(visibleSpans(track, frames).flatMap(({ first, last }) => [first, last]));
  return [...ends].filter((frame) => !track.keys.some((key) => key.frame === frame));
}

export function framesAboveTolerance(suggestions: readonly Suggestion[], tolerance: number): number[] {
  return suggestions.filter((one) => one.expected_change >= tolerance).map((one) => one.frame);
}

/**
 * The frames on which the guide should ask for a key frame, sorted in `direction`. `frames` is the job's
 * length.
 */
export function stopsOf(track: Track, frames: number, direction: Direction, rules: StopRules): number[] {
  const keyed = new Set(track.keys.map((key) => key.frame));
  const stops = [...unkeyedEnds(track, frames), ...rules.suggested.filter((frame) => !keyed.has(frame))];
  for (const span of visibleSpans(track, frames)) {
    const anchors = [span.first, ...keysIn(track, span).map((key) => key.frame), span.last];
    if (direction < 0) anchors.reverse();
    anchors.slice(1).forEach((to, i) => {
      const from = anchors[i]!;
      const longest = keyed.has(to) ? rules.gap : rules.openGap;
      const length = Math.abs(to - from);
      const gap = rules.evenly ? Math.ceil(length / Math.ceil(length / longest)) : longest;
      if (length > longest) stops.push(from + direction * gap);
    });
  }
  return stops.sort((a, b) => direction * (a - b));
}
