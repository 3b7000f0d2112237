import { belongsToPage, keyName } from "../../editor/commands/keystrokes";
import { intendedFrame, shiftSpeed, stepBy } from "../../editor/video/playhead";
import type { ReviewStore } from "./store";
import { borderNear, segmentAt } from "./outline";
import { boxOn } from "./overlay";
import type { Doubt } from "./types";

interface Command {
  name: string;
  keys: string[];
  /** Whether holding the key repeats it. */
  repeats?: boolean;
  run(store: ReviewStore): unknown;
}

const stepCommand = (name: string, keys: string[], frames: number): Command => ({
  name,
  keys,
  repeats: true,
  run: ({ videoPlayer }) => stepBy(videoPlayer, frames),
});

const segmentCommand = (name: string, key: string, step: number): Command => ({
  name,
  keys: [key],
  repeats: true,
  run({ videoPlayer, outline: { value: outline } }) {
    const frame = intendedFrame(videoPlayer);
    const segment = step > 0 ? segmentAt(outline, frame) + 1 : segmentAt(outline, frame - 1);
    videoPlayer.seek(outline.first_frames[segment] ?? Infinity);
  },
});

const speedCommand = (name: string, key: string, step: number): Command => ({
  name,
  keys: [key],
  run: ({ videoPlayer }) => shiftSpeed(videoPlayer.speed, step),
});

const doubtCommand = (
  name: string,
  key: string,
  run: (store: ReviewStore, doubt: Doubt) => unknown,
): Command => ({
  name,
  keys: [key],
  run: (store) => store.queue.current.value && run(store, store.queue.current.value),
});

/** A key must not answer a question that is out of sight, so then it only goes back there. */
const answerCommand = (name: string, key: string, yes: boolean): Command =>
  doubtCommand(name, key, (store, doubt) =>
    doubt.question && store.isNear(doubt) ? store.answer(doubt, yes) : store.show(doubt),
  );

const queueCommand = (name: string, key: string, step: 1 | -1): Command => ({
  name,
  keys: [key],
  run: (store) => store.queue.neighbour(step).then((doubt) => store.show(doubt), store.fail),
});

/** The number of the segment at whose start the selected track would be split, if it spans a border. */
export function splitSegment({
  track: { value: track },
  outline,
  videoPlayer,
}: ReviewStore): number | undefined {
  return track && borderNear(outline.value, videoPlayer.frame.value, track, track);
}

// A command that the editor also has uses the same key.
export const COMMANDS = {
  play: {
    name: "Play or pause",
    keys: ["Space"],
    run: ({ videoPlayer }) => (videoPlayer.playing.value ? videoPlayer.pause() : videoPlayer.play()),
  },
  next: stepCommand("Next frame", ["F", "ArrowRight"], 1),
  previous: stepCommand("Previous frame", ["D", "ArrowLeft"], -1),
  skip: stepCommand("Ten frames on", ["V", "Shift+ArrowRight"], 10),
  skipBack: stepCommand("Ten frames back", ["C", "Shift+ArrowLeft"], -10),
  nextSegment: segmentCommand("Next segment", "R", 1),
  previousSegment: segmentCommand("Previous segment", "E", -1),
  faster: speedCommand("Play faster", "]", 1),
  slower: speedCommand("Play slower", "[", -1),
  zoomToBox: {
    name: "Zoom to the track",
    keys: ["Z"],
    run({ track, videoPlayer, view }) {
      const box = track.value && boxOn(track.value, videoPlayer.clip.value!.player.frame.value);
      if (box) view.zoomToBox(box);
    },
  },
  fit: { name: "Show the whole picture", keys: ["0"], run: ({ view }) => (view.zoom.value = 1) },
  nextDoubt: queueCommand("Next in the queue", "ArrowDown", 1),
  previousDoubt: queueCommand("Previous in the queue", "ArrowUp", -1),
  replay: doubtCommand("Play the seconds around it", "P", (store, doubt) => store.replay(doubt)),
  yes: answerCommand("Answer yes", "Y", true),
  no: answerCommand("Answer no", "N", false),
  dismiss: doubtCommand("Dismiss it", "X", (store, doubt) => store.answer(doubt)),
  undo: { name: "Undo the last answer", keys: ["Ctrl+Z"], run: (store) => store.undoAnswer() },
  join: {
    name: "Join with another track",
    keys: ["M"],
    run: (store) => (store.joining.value = store.track.value ?? null),
  },
  split: {
    name: "Split at the nearest border",
    keys: ["Alt+M"],
    run(store) {
      const segment = splitSegment(store);
      if (segment !== undefined) void store.runExclusive(() => store.split(store.selected.value!, segment));
    },
  },
  escape: {
    name: "Cancel, or select nothing",
    keys: ["Escape"],
    run(store) {
      store.problem.value = "";
      if (store.joining.value) store.joining.value = null;
      else if (store.queue.current.value?.question && store.showsPictures.value)
        store.showsPictures.value = false;
      else store.selected.value = null;
    },
  },
} satisfies Record<string, Command>;

export function handleKey(store: ReviewStore, event: KeyboardEvent): void {
  const name = keyName(event);
  const command = Object.values<Command>(COMMANDS).find(({ keys }) => keys.includes(name));
  if (!command || belongsToPage(event, name)) return;
  event.preventDefault();
  if (command.repeats || !event.repeat) command.run(store);
}
