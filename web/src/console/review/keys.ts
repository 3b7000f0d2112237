import { belongsToPage, keyName } from "../../editor/commands/keystrokes";
import { intendedFrame, shiftSpeed, stepBy } from "../../editor/video/playhead";
import type { Desk } from "./desk";
import { borderNear, segmentAt } from "./outline";
import { boxOn } from "./overlay";
import type { Doubt } from "./types";

interface Command {
  name: string;
  keys: string[];
  /** Whether holding the key repeats it. */
  repeats?: boolean;
  run(desk: Desk): unknown;
}

const stepping = (name: string, keys: string[], frames: number): Command => ({
  name,
  keys,
  repeats: true,
  run: ({ projector }) => stepBy(projector, frames),
});

const hopping = (name: string, key: string, step: number): Command => ({
  name,
  keys: [key],
  repeats: true,
  run({ projector, outline: { value: outline } }) {
    const frame = intendedFrame(projector);
    const segment = step > 0 ? segmentAt(outline, frame) + 1 : segmentAt(outline, frame - 1);
    projector.seek(outline.first_frames[segment] ?? Infinity);
  },
});

const speeding = (name: string, key: string, step: number): Command => ({
  name,
  keys: [key],
  run: ({ projector }) => shiftSpeed(projector.speed, step),
});

const onDoubt = (name: string, key: string, run: (desk: Desk, doubt: Doubt) => unknown): Command => ({
  name,
  keys: [key],
  run: (desk) => desk.queue.current.value && run(desk, desk.queue.current.value),
});

const paging = (name: string, key: string, step: 1 | -1): Command => ({
  name,
  keys: [key],
  run: (desk) => desk.queue.neighbour(step).then((doubt) => desk.show(doubt), desk.fail),
});

/** The segment from which the selected track would be split off. */
export function splitPlace({ track: { value: track }, outline, projector }: Desk): number | undefined {
  return track && borderNear(outline.value, projector.frame.value, track, track);
}

// The letters are the editor's wherever it has one.
export const COMMANDS = {
  play: {
    name: "Play or pause",
    keys: ["Space"],
    run: ({ projector }) => (projector.playing.value ? projector.pause() : projector.play()),
  },
  next: stepping("Next frame", ["F", "ArrowRight"], 1),
  previous: stepping("Previous frame", ["D", "ArrowLeft"], -1),
  leap: stepping("Ten frames on", ["V", "Shift+ArrowRight"], 10),
  leapBack: stepping("Ten frames back", ["C", "Shift+ArrowLeft"], -10),
  nextSegment: hopping("Next segment", "R", 1),
  previousSegment: hopping("Previous segment", "E", -1),
  faster: speeding("Play faster", "]", 1),
  slower: speeding("Play slower", "[", -1),
  closeIn: {
    name: "Zoom to the track",
    keys: ["Z"],
    run({ track, projector, view }) {
      const box = track.value && boxOn(track.value, projector.clip.value!.player.frame.value);
      if (box) view.closeIn(box);
    },
  },
  fit: { name: "Show the whole picture", keys: ["0"], run: ({ view }) => (view.zoom.value = 1) },
  nextDoubt: paging("Next in the queue", "N", 1),
  previousDoubt: paging("Previous in the queue", "Shift+N", -1),
  replay: onDoubt("Play the seconds around it", "P", (desk, doubt) => desk.replay(doubt)),
  apply: onDoubt(
    "Do what it proposes",
    "A",
    (desk, doubt) => doubt.action && desk.settle(doubt, doubt.action),
  ),
  dismiss: onDoubt("Dismiss it", "X", (desk, doubt) => desk.settle(doubt, null)),
  join: {
    name: "Join with another track",
    keys: ["M"],
    run: (desk) => (desk.joining.value = desk.track.value ?? null),
  },
  split: {
    name: "Split at the nearest border",
    keys: ["Alt+M"],
    run(desk) {
      const segment = splitPlace(desk);
      if (segment !== undefined) void desk.act(() => desk.split(desk.selected.value!, segment));
    },
  },
  escape: {
    name: "Cancel, or select nothing",
    keys: ["Escape"],
    run(desk) {
      desk.problem.value = "";
      if (desk.joining.value) desk.joining.value = null;
      else desk.selected.value = null;
    },
  },
} satisfies Record<string, Command>;

export function handleKey(desk: Desk, event: KeyboardEvent): void {
  const name = keyName(event);
  const command = Object.values<Command>(COMMANDS).find(({ keys }) => keys.includes(name));
  if (!command || belongsToPage(event, name)) return;
  event.preventDefault();
  if (command.repeats || !event.repeat) command.run(desk);
}
