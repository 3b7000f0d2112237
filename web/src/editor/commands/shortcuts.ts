import type { Action, Editor } from "../editor";
import { clipped } from "../model/boxes";
import type { Track } from "../model/types";
import { shiftSpeed, stepBy } from "../video/playhead";
import type { Tool, Workspace } from "../workspace";
import { redo, seekKey, togglePlay, undo } from "./navigation";
import * as tracks from "./tracks";

export interface Command extends Action {
  name: string;
  keys: string[];
  /** Holding its key repeats it. */
  repeats?: boolean;
}

const SKIP = 10; // frames
const ZOOM_STEP = 1.5;

const repeatingCommand = (name: string, keys: string[], run: (work: Workspace) => void): Command => ({
  name,
  keys,
  repeats: true,
  run: ({ work }) => run(work),
});

const trackCommand = (
  name: string,
  keys: string[],
  run: (work: Workspace, track: Track) => void,
): Command => ({
  name,
  keys,
  waitsForSeek: true,
  run: ({ work }) =>
    work.selected.value ? run(work, work.selected.value) : work.showNotice("Select an object first."),
});

const speedCommand = (name: string, key: string, by: number): Command => ({
  name,
  keys: [key],
  run: ({ player }) => shiftSpeed(player.speed, by),
});

function toggleTool(work: Workspace, tool: Tool): void {
  if (!work.readOnly.value) work.tool.value = work.tool.value === tool ? null : tool;
}

/** Draws a box in the middle of the view, for use without a mouse. The arrow keys then move it. */
function placeBox({ work, guide }: Editor): void {
  const { x, y } = work.view.toSource(work.view.middle);
  const half = work.job.height / work.view.zoom.value / 12;
  const box = clipped([x - half, y - half, x + half, y + half], work.job);
  work.playhead.pause();
  if (box) guide.drawn(box);
}

function chooseEarlier({ work, dialog }: Editor): void {
  const track = work.selected.value;
  if (!work.job.place) work.showNotice("Only the project's team can look through earlier segments.");
  else if (!work.job.place.number) work.showNotice("This is the video's first segment.");
  else if (!track) work.showNotice("Select an object first.");
  else if (!work.readOnly.value) {
    work.playhead.pause();
    dialog.value = "earlier";
  }
}

/** Deletes the marked objects, or else the selected one. */
function remove({ work }: Editor): void {
  const [marked, selected] = [work.list.marked.value, work.selected.value];
  if (marked.length) tracks.deleteTrack(work, ...marked);
  else if (selected) tracks.deleteTrack(work, selected);
  else work.showNotice("Select an object first.");
}

function markAll({ work: { list } }: Editor): void {
  list.mark(list.marked.value.length === list.listed.value.length ? [] : list.listed.value);
}

function toggleTallTimeline({ work: { timelineHeight } }: Editor): void {
  timelineHeight.value = timelineHeight.value ? null : innerHeight / 2;
}

function escape({ work, guide, pointer }: Editor): void {
  if (pointer.busy) pointer.cancel();
  else if (work.tool.value) work.tool.value = null;
  else if (work.list.filter.value) work.list.toggleFilterBar();
  else guide.select(undefined);
}

// A command that CVAT also has uses the same key.
export const VIDEO = {
  play: { name: "Play or pause", keys: ["Space"], run: ({ work }) => togglePlay(work) },
  next: repeatingCommand("Next frame", ["F"], (work) => stepBy(work.playhead, 1)),
  previous: repeatingCommand("Previous frame", ["D"], (work) => stepBy(work.playhead, -1)),
  skip: repeatingCommand("Ten frames on", ["V"], (work) => stepBy(work.playhead, SKIP)),
  skipBack: repeatingCommand("Ten frames back", ["C"], (work) => stepBy(work.playhead, -SKIP)),
  nextKey: repeatingCommand("Next key frame", ["R"], (work) => seekKey(work, 1)),
  previousKey: repeatingCommand("Previous key frame", ["E"], (work) => seekKey(work, -1)),
  first: repeatingCommand("First frame", ["Home"], (work) => work.playhead.seek(0)),
  last: repeatingCommand("Last frame", ["End"], (work) => work.playhead.seek(work.lastFrame)),
  faster: speedCommand("Play faster", "]", 1),
  slower: speedCommand("Play slower", "[", -1),
} satisfies Record<string, Command>;

export const OBJECTS = {
  draw: { name: "Draw a box", keys: ["N"], run: ({ work }) => toggleTool(work, "draw") },
  place: { name: "Put a box in the middle", keys: ["Shift+N"], waitsForSeek: true, run: placeBox },
  key: trackCommand("Add or delete a key frame", ["K"], tracks.toggleKey),
  outside: trackCommand("Outside from here", ["O"], tracks.toggleOutside),
  occluded: trackCommand("Occluded from here", ["Q"], tracks.toggleOccluded),
  split: trackCommand("Split here", ["Alt+M"], tracks.splitHere),
  join: trackCommand("Join with another object", ["M"], (work) => toggleTool(work, "join")),
  swap: trackCommand("Swap with another object from here", ["Shift+S"], (work) => toggleTool(work, "swap")),
  range: trackCommand("Clear a range and track it again", ["Shift+K"], tracks.trackRangeAgain),
  earlier: { name: "Seen in an earlier segment", keys: ["Shift+M"], waitsForSeek: true, run: chooseEarlier },
  remove: { name: "Delete the object", keys: ["Delete", "Backspace"], waitsForSeek: true, run: remove },
  filter: { name: "Filter the objects", keys: ["/"], run: ({ work }) => work.list.toggleFilterBar() },
  markAll: { name: "Mark all listed objects, or none", keys: ["Ctrl+A"], run: markAll },
  undo: repeatingCommand("Undo", ["Ctrl+Z"], undo),
  redo: { name: "Redo", keys: ["Ctrl+Shift+Z", "Ctrl+Y"], run: ({ work, guide }) => redo(work, guide) },
  escape: { name: "Cancel, or select nothing", keys: ["Escape"], run: escape },
} satisfies Record<string, Command>;

export const VIEW = {
  zoomIn: repeatingCommand("Zoom in", ["+", "="], (work) => work.view.zoomBy(ZOOM_STEP)),
  zoomOut: repeatingCommand("Zoom out", ["-"], (work) => work.view.zoomBy(1 / ZOOM_STEP)),
  fit: repeatingCommand("Show the whole picture", ["0"], (work) => (work.view.zoom.value = 1)),
  zoomToBox: trackCommand("Zoom to the object", ["Z"], (work, track) => {
    const box = work.displayBox(track)?.box;
    if (box) work.view.zoomToBox(box);
  }),
  lock: trackCommand("Lock", ["L"], (work, track) => tracks.toggleListed(work, "locked", track)),
  hide: trackCommand("Hide", ["H"], (work, track) => tracks.toggleListed(work, "hidden", track)),
  dim: {
    name: "Dim the others",
    keys: ["W"],
    run: ({ work }) => void (work.dimOthers.value = !work.dimOthers.value),
  },
  tall: { name: "Tall or usual timeline", keys: ["T"], run: toggleTallTimeline },
  instructions: {
    name: "Instructions",
    keys: ["I"],
    run: ({ dialog }) => void (dialog.value = "instructions"),
  },
  help: { name: "Shortcuts", keys: ["?", "F1"], run: ({ dialog }) => void (dialog.value = "help") },
} satisfies Record<string, Command>;

export const COMMANDS: Command[] = [VIDEO, OBJECTS, VIEW].flatMap(Object.values);
