import { formatList, pluralize } from "../../ui/format";
import { clipped, type Handle, moved, type Point, resized } from "../model/boxes";
import {
  hasPlacedKey,
  isOccluded,
  isOutside,
  lostByRelabelling,
  relabelled,
  withPlacedKey,
  withLink,
  withOccluded,
  withOutside,
  withoutKey,
  withRangeCleared,
} from "../model/edits";
import { sameLink } from "../model/equality";
import { spansTogether } from "../model/spans";
import { join, split, swap } from "../model/splitJoin";
import type { Label, Link, Track } from "../model/types";
import type { Workspace } from "../workspace";

const FAR_CORNER: Handle = { x: 1, y: 1 };

export function toggleKey(work: Workspace, track: Track): void {
  const displayBox = work.displayBox(track);
  const keyed = hasPlacedKey(track, work.frame);
  if (keyed && track.keys.length === 1)
    work.showNotice("This is its only key frame. Press Delete to remove the object.");
  else if (keyed) work.edit(() => work.put(withoutKey(track, work.frame)));
  else if (displayBox) work.edit(() => work.put(withPlacedKey(track, work.job, work.frame, displayBox.box)));
  else work.showNotice(`${work.name(track)} is outside here. Press O to bring it back.`);
}

/** Flips the outside flag from this frame on. A second press on the same frame removes the change. */
export function toggleOutside(work: Workspace, track: Track): void {
  const wanted = !isOutside(track, work.frame);
  const untouched = withOutside(track, work.frame, undefined);
  const enough = isOutside(untouched, work.frame) === wanted;
  work.edit(() => work.put(enough ? untouched : withOutside(track, work.frame, wanted)));
}

export function toggleOccluded(work: Workspace, track: Track): void {
  work.edit(() => work.put(withOccluded(track, work.frame, !isOccluded(track, work.frame))));
}

/** Moves the box on this frame by `by` source pixels, or with `resize`, only its bottom right corner. */
export function nudge(work: Workspace, track: Track, by: Point, resize: boolean): void {
  const box = work.displayBox(track)?.box;
  const nudged = box && clipped(resize ? resized(box, FAR_CORNER, by) : moved(box, by, work.job), work.job);
  if (nudged)
    work.edit(
      () => work.put(withPlacedKey(track, work.job, work.frame, nudged)),
      `nudge ${track.id} ${work.frame}`,
    );
}

/** An object's name, or how many there are. */
function nameOf(work: Workspace, tracks: readonly Track[]): string {
  return tracks.length === 1 ? work.name(tracks[0]!) : pluralize(tracks.length, "object");
}

export function deleteTrack(work: Workspace, ...tracks: Track[]): void {
  work.edit(() => {
    work.playhead.pause();
    work.set({ tracks: work.tracks.value.filter((track) => !tracks.includes(track)) });
    work.showNotice(`Deleted ${nameOf(work, tracks)}. Ctrl+Z brings ${tracks[1] ? "them" : "it"} back.`);
  });
}

/** The first use marks one end of a range, and the second has the frames between tracked again. */
export function trackRangeAgain(work: Workspace, track: Track): void {
  const begun = work.tool.value === "range";
  const ends = [begun ? work.rangeStart : work.frame, work.frame];
  const [a, b] = ends.map(
    (frame) => work.shown(track)[frame] && { frame, box: work.shown(track)[frame]!.box },
  );
  if (!a || !b) return work.showNotice(`${work.name(track)} must have a box at both ends of the range.`);
  if (!begun) {
    work.rangeStart = work.frame;
    if (!work.readOnly.value) work.tool.value = "range";
    return;
  }
  if (a.frame === b.frame) return;
  work.tool.value = null;
  work.edit(() => {
    work.put(withRangeCleared(track, work.job.frames, [a, b]));
    const range = `${Math.min(...ends)} to ${Math.max(...ends)}`;
    work.showNotice(`${work.name(track)} is tracked again from frame ${range}.`);
  });
}

export function splitHere(work: Workspace, track: Track): void {
  const parts = split(track, work.frame, () => work.trackNumbers.newId(), work.shown);
  if (!parts) return work.showNotice("Go to where the second object begins, after a box of the first.");
  work.edit(() => {
    const [early, late] = parts;
    work.put(early);
    work.put(late);
    if (!work.steps.value.some((step) => "track" in step)) work.set({ selected: late.id });
    work.showNotice(`From this frame on it is ${work.name(late)}.`);
  });
}

/** Gives the tool "join" or "swap" its second object. The first is the selected one. */
export function pickSecond(work: Workspace, other: Track): void {
  (work.tool.value === "swap" ? swapWith : joinWith)(work, other);
}

export function swapWith(work: Workspace, other: Track): void {
  const track = work.selected.value;
  if (!track || track === other) return;
  if (track.label !== other.label) return work.showNotice("Only objects with the same label can be swapped.");
  const swapped = swap(track, other, work.frame, work.shown);
  if (!swapped) return work.showNotice("Go to the first frame on which each has the other's box.");
  work.tool.value = null;
  work.edit(() => {
    for (const one of swapped) work.put(one);
    work.showNotice(`${work.name(track)} and ${work.name(other)} change places from frame ${work.frame} on.`);
  });
}

export function joinWith(work: Workspace, other: Track): void {
  const track = work.selected.value;
  if (!track || track === other) return;
  if (track.label !== other.label) return work.showNotice("Only objects with the same label can be joined.");
  work.tool.value = null;
  const joinPreferring = (preferred: Track) =>
    work.edit(() => {
      work.put(join(track, other, work.shown, preferred));
      work.remove(other);
      const unlinked = track.continues && other.continues && !sameLink(track.continues, other.continues);
      const link = unlinked
        ? " Each continued an earlier object, and the link of the first to appear is kept."
        : "";
      work.showNotice(`${work.name(other)} is now part of ${work.name(track)}.${link}`);
    });
  const together = spansTogether(track, other, work.job.frames);
  if (!together.length) return joinPreferring(track);
  const ranges = together.map(({ first, last }) => (first < last ? `${first} to ${last}` : `${first}`));
  const noun = together[0]!.first < together.at(-1)!.last ? "frames" : "frame";
  work.choice.value = {
    title: "Which boxes count?",
    text: `${work.name(track)} and ${work.name(other)} are both visible on ${noun} ${formatList(ranges)}, and an object has one box a frame. The other's key frames and attributes there are removed.`,
    options: [track, other].map((one) => ({
      label: `Keep ${work.name(one)}`,
      run: () => joinPreferring(one),
    })),
  };
}

/**
 * Changes the label of one track or several, asking first if attribute values or an id would be lost. `then`
 * runs in the same undo step.
 */
export function relabel(work: Workspace, tracks: Track | Track[], label: Label, then = () => {}): void {
  const changing = [tracks].flat().filter((track) => track.label !== label.id);
  const run = () =>
    work.edit(() => {
      for (const track of changing) work.put(relabelled(track, work.label(track), label));
      then();
    });
  const lost = [...new Set(changing.flatMap((track) => lostByRelabelling(track, work.label(track), label)))];
  const [its, it] = changing[1] ? ["their", "At least one"] : ["its", "It"];
  const effects = [
    lost.length && `${label.name} cannot hold ${its} values for ${formatList(lost)}, so they are removed.`,
    changing.some((track) => track.continues) &&
      `${it} continues an object of an earlier segment, and the two share an id only while their labels match.`,
  ].filter(Boolean);
  if (!effects.length) return run();
  work.choice.value = {
    title: `Change ${nameOf(work, changing)} to ${label.name}?`,
    text: `${effects.join(" ")} Ctrl+Z undoes the change.`,
    options: [{ label: "Change the label", run }],
  };
}

/** Links a track to one of an earlier segment. Undefined removes the link. */
export function linkTo(work: Workspace, track: Track, link: Link): void {
  work.edit(() => work.put(withLink(track, link)));
}

export function toggleListed(work: Workspace, list: "locked" | "hidden", track: Track): void {
  const ids = work[list].value;
  const change = () =>
    work.set({ [list]: ids.includes(track.id) ? ids.filter((id) => id !== track.id) : [...ids, track.id] });
  if (work.readOnly.value) change();
  else work.edit(change);
}
