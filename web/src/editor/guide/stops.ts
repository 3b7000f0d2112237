import { keysIn, visibleSpans } from "../model/spans";
import type { Direction, Suggestion, Track } from "../model/types";

export interface Needs {
  /** The longest gap allowed between two key frames. */
  gap: number;
  /** The same beyond a span's last key frame, where the tracker has only one end to go by. */
  openGap: number;
  /** Whether a long stretch is cut into equal gaps, so that no stop falls just before its end. */
  evenly: boolean;
  suggested: readonly number[];
}

/** A span's first and last frames, where they have no key. Until a person has looked, these may be ghosts. */
export function looseEnds(track: Track, frames: number): number[] {
  const ends = new Set(visibleSpans(track, frames).flatMap(({ first, last }) => [first, last]));
  return [...ends].filter((frame) => !track.keys.some((key) => key.frame === frame));
}

export function worthAsking(suggestions: readonly Suggestion[], tolerance: number): number[] {
  return suggestions.filter((one) => one.expected_change >= tolerance).map((one) => one.frame);
}

/** The frames that still need a person, in the order in which they are met when going in `direction`. */
export function stopsOf(track: Track, frames: number, direction: Direction, needs: Needs): number[] {
  const keyed = new Set(track.keys.map((key) => key.frame));
  const stops = [...looseEnds(track, frames), ...needs.suggested.filter((frame) => !keyed.has(frame))];
  for (const span of visibleSpans(track, frames)) {
    const anchors = [span.first, ...keysIn(track, span).map((key) => key.frame), span.last];
    if (direction < 0) anchors.reverse();
    anchors.slice(1).forEach((to, i) => {
      const from = anchors[i]!;
      const longest = keyed.has(to) ? needs.gap : needs.openGap;
      const length = Math.abs(to - from);
      const gap = needs.evenly ? Math.ceil(length / Math.ceil(length / longest)) : longest;
      if (length > longest) stops.push(from + direction * gap);
    });
  }
  return stops.sort((a, b) => direction * (a - b));
}
