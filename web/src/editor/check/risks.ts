import type { Sighting, Track } from "../model/types";
import type { Workspace } from "../workspace";
import { tilesOf } from "./tiles";

const MAX_CROPS = 8;
const LEAST_STRETCH = 4; // frames between two crops, for one more to show anything new

/**
 * For each stretch between two crops of the track's sheet, its least confident frame. The risk is the number
 * of the stretch's boxes that are expected to be wrong. The riskiest is first.
 */
function risksOf(work: Workspace, track: Track): (Sighting & { risk: number })[] {
  const shown = work.shown(track);
  return tilesOf(work, track)
    .filter(({ frame, next }) => shown[frame] && shown[next] && next - frame >= LEAST_STRETCH)
    .map(({ frame: from, next }) => {
      const doubts = shown.slice(from, next).map((box) => 1 - (box?.confidence ?? 1));
      const margin = doubts.length >> 2;
      const middle = doubts.slice(margin, -margin);
      const frame = from + margin + middle.indexOf(Math.max(...middle));
      return { track: track.id, frame, risk: doubts.reduce((a, b) => a + b) };
    })
    .sort((a, b) => b.risk - a.risk);
}

/** The frames for the closing review. No track has a second before every track has had its first. */
export function riskiest(work: Workspace): Sighting[] {
  return work.tracks.value
    .flatMap((track) => risksOf(work, track).map((one, rank) => ({ ...one, rank })))
    .sort((a, b) => a.rank - b.rank || b.risk - a.risk)
    .slice(0, MAX_CROPS)
    .map(({ track, frame }) => ({ track, frame }));
}
