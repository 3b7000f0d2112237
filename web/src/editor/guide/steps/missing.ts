import type { Workspace } from "../../workspace";
import { type Answer, FINISH_KEY, type Prompt, type Step } from "../step";
import { addObject } from "./begin";
import { reviewSteps } from "./review";

/**
 * The search for objects that have no box: the video plays once, and stops on each detection that is in no
 * track. Frames that the person jumps over are played in the review. `step` follows whatever this begins, and
 * `wanted` names what is to be boxed.
 */
export function missingPrompt(work: Workspace, step: Step, wanted: string): Prompt {
  const { playhead, frame, lastFrame } = work;
  const any = work.tracks.value.length > 0;
  const hint = `Drag a tight box around one ${wanted}${any ? " that has none. Hold Shift to start on top of another box" : ""}.`;
  const finish = () => [...reviewSteps(work.watchedTo < lastFrame ? work.watchedTo : null), step];
  const done = any ? "No more objects" : "Nothing here";
  const skip: Answer = { label: done, key: FINISH_KEY, anytime: true, run: finish };
  if (playhead.playing.value) {
    return {
      title: "Watch for what has no box",
      hint: "Pause when you see one, and draw it.",
      answers: [{ label: "Pause", key: "Space", anytime: true, run: () => playhead.pause() }, skip],
    };
  }

  const stops = work.strays.stops.value;
  const playOn: Answer = {
    ...{ label: frame ? "Play on" : "Play", key: "Space", anytime: true },
    run: () =>
      playhead.play(
        stops.find((stop) => stop.frame > playhead.destination.value)?.frame ?? lastFrame,
        playhead.destination.value,
      ),
  };
  const onward: Answer = frame < lastFrame ? playOn : { label: done, key: "Enter", run: finish };
  const stray = stops.find((stop) => stop.frame === frame);
  if (stray) {
    return {
      title: `Is this a ${work.label(stray).name} with no box?`,
      hint: "The detector sees one here. If its box is poor, draw your own.",
      marker: { box: stray.box, text: "this one?" },
      answers: [
        { label: "Yes, add it", key: "Y", run: () => [...addObject(work, stray.box, stray.label), step] },
        { ...onward, label: "No, go on", key: "N" },
        skip,
      ],
    };
  }
  const click = work.strays.on(frame).length ? " Or click a dashed box." : "";
  return {
    title: any ? "Is anything missing?" : "Draw your first box",
    hint: `${hint}${click}${frame < lastFrame ? " When all on this frame have one, play on." : ""}`,
    answers: frame < lastFrame ? [{ ...onward, primary: any }, skip] : [{ ...onward, primary: true }],
  };
}
