import type { Editor } from "../editor";
import { clipped } from "../model/boxes";
import type { Track } from "../model/types";
import { shiftSpeed, stepBy } from "../video/playhead";
import type { Workspace } from "../workspace";
import { redo, seekKey, togglePlay, undo } from "./navigation";
import * as tracks from "./tracks";

export interface Command {
  name: string;
  keys: string[];
  /** Holding its key repeats it. */
  repeats?: boolean;
  /** It is about the frame that the person has asked for, so it waits for a seek to end. */
  framed?: boolean;
  run(editor: Editor): void;
}

const LEAP = 10; // frames
const ZOOM_STEP = 1.5;

const moving = (name: string, keys: string[], run: (work: Workspace) => void): Command => ({
  name,
  keys,
  repeats: true,
  run: ({ work }) => run(work),
});

const onTrack = (name: string, keys: string[], run: (work: Workspace, track: Track) => void): Command => ({
  name,
  keys,
  framed: true,
  run: ({ work }) =>
    work.selected.value ? run(work, work.selected.value) : work.say("Select an object first."),
});

const speeding = (name: string, key: string, by: number): Command => ({
  name,
  keys: [key],
  run: ({ player }) => shiftSpeed(player.speed, by),
});

function toggleTool(work: Workspace, tool: "draw" | "join"): void {
  if (!work.frozen.value) work.tool.value = work.tool.value === tool ? null : tool;
}

/** For drawing without a mouse: the arrow keys then bring the box into place. */
function placeBox({ work, guide }: Editor): void {
  const { x, y } = work.view.toSource(work.view.middle);
  const half = work.job.height / work.view.zoom.value / 12;
  const box = clipped([x - half, y - half, x + half, y + half], work.job);
  work.playhead.pause();
  if (box) guide.drawn(box);
}

function chooseEarlier({ work, sheet }: Editor): void {
  const track = work.selected.value;
  if (!work.job.place) work.say("Only the project's team can look through earlier segments.");
  else if (!work.job.place.number) work.say("This is the video's first segment.");
  else if (!track) work.say("Select an object first.");
  else if (!work.frozen.value) {
    work.playhead.pause();
    sheet.value = "earlier";
  }
}

function escape({ work, guide, pointer }: Editor): void {
  if (pointer.busy) pointer.cancel();
  else if (work.tool.value) work.tool.value = null;
  else guide.select(undefined);
}

// The letters are CVAT's wherever it has one.
export const VIDEO = {
  play: { name: "Play or pause", keys: ["Space"], run: ({ work }) => togglePlay(work) },
  next: moving("Next frame", ["F"], (work) => stepBy(work.playhead, 1)),
  previous: moving("Previous frame", ["D"], (work) => stepBy(work.playhead, -1)),
  leap: moving("Ten frames on", ["V"], (work) => stepBy(work.playhead, LEAP)),
  leapBack: moving("Ten frames back", ["C"], (work) => stepBy(work.playhead, -LEAP)),
  nextKey: moving("Next key frame", ["R"], (work) => seekKey(work, 1)),
  previousKey: moving("Previous key frame", ["E"], (work) => seekKey(work, -1)),
  first: moving("First frame", ["Home"], (work) => work.playhead.seek(0)),
  last: moving("Last frame", ["End"], (work) => work.playhead.seek(work.lastFrame)),
  faster: speeding("Play faster", "]", 1),
  slower: speeding("Play slower", "[", -1),
} satisfies Record<string, Command>;

export const OBJECTS = {
  draw: { name: "Draw a box", keys: ["N"], run: ({ work }) => toggleTool(work, "draw") },
  place: { name: "Put a box in the middle", keys: ["Shift+N"], framed: true, run: placeBox },
  key: onTrack("Add or delete a key frame", ["K"], tracks.toggleKey),
  outside: onTrack("Outside from here", ["O"], tracks.toggleOutside),
  occluded: onTrack("Occluded from here", ["Q"], tracks.toggleOccluded),
  split: onTrack("Split here", ["Alt+M"], tracks.splitHere),
  join: onTrack("Join with another object", ["M"], (work) => toggleTool(work, "join")),
  earlier: { name: "Seen in an earlier segment", keys: ["Shift+M"], framed: true, run: chooseEarlier },
  remove: onTrack("Delete the object", ["Delete", "Backspace"], tracks.deleteTrack),
  undo: moving("Undo", ["Ctrl+Z"], undo),
  redo: { name: "Redo", keys: ["Ctrl+Shift+Z", "Ctrl+Y"], run: ({ work, guide }) => redo(work, guide) },
  escape: { name: "Cancel, or select nothing", keys: ["Escape"], run: escape },
} satisfies Record<string, Command>;

export const VIEW = {
  zoomIn: moving("Zoom in", ["+", "="], (work) => work.view.zoomBy(ZOOM_STEP)),
  zoomOut: moving("Zoom out", ["-"], (work) => work.view.zoomBy(1 / ZOOM_STEP)),
  fit: moving("Show the whole picture", ["0"], (work) => (work.view.zoom.value = 1)),
  closeIn: onTrack("Zoom to the object", ["Z"], (work, track) => {
    const box = work.sighting(track)?.box;
    if (box) work.view.closeIn(box);
  }),
  lock: onTrack("Lock", ["L"], (work, track) => tracks.toggleListed(work, "locked", track)),
  hide: onTrack("Hide", ["H"], (work, track) => tracks.toggleListed(work, "hidden", track)),
  dim: {
    name: "Dim the others",
    keys: ["W"],
    run: ({ work }) => void (work.dimOthers.value = !work.dimOthers.value),
  },
  instructions: {
    name: "Instructions",
    keys: ["I"],
    run: ({ sheet }) => void (sheet.value = "instructions"),
  },
  help: { name: "Shortcuts", keys: ["?", "F1"], run: ({ sheet }) => void (sheet.value = "help") },
} satisfies Record<string, Command>;

export const COMMANDS: Command[] = [VIDEO, OBJECTS, VIEW].flatMap(Object.values);
