import type { Track } from "../model/types";
import type { Workspace } from "../workspace";

/** Whether the guide follows a drawn object from stop to stop. */
export function usesStops(work: Workspace): boolean {
  return work.guided.value && work.job.schedule.mode === "fixed";
}

/** Whether the guide shows a drawn object on a sheet. */
export function usesSheets(work: Workspace): boolean {
  return work.guided.value && !usesStops(work);
}

/** A part that was split from a proposed track has a new id, but still its anchors. */
function isProposed({ job: { proposal } }: Workspace, track: Track): boolean {
  return !!proposal && (proposal.tracks.includes(track.id) || track.keys.some((key) => key.anchor));
}

/** The tracks whose sheets must be accepted before the job is ready. */
export function uncheckedTracks(work: Workspace): Track[] {
  const all = usesSheets(work) && !work.correcting.value;
  return work.tracks.value.filter((track) => !track.checked && (all || isProposed(work, track)));
}

/** Whether every box that is shown for the track is one that would be exported. */
export function isSettled(work: Workspace, track: Track): boolean {
  return work.shown(track).every((shown) => shown?.source !== "provisional");
}

/**
 * The unchecked tracks in the order of their sheets. The longest are first, since they take over pieces of
 * the others. While the tracker is silent, those that wait for it are left out.
 */
export function sheetQueue(work: Workspace): Track[] {
  const length = (track: Track) => work.shown(track).filter(Boolean).length;
  return uncheckedTracks(work)
    .filter((track) => !work.paths.stalled.value || isSettled(work, track))
    .sort((a, b) => length(b) - length(a));
}
