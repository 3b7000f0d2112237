import { spanAt } from "../../model/spans";
import type { Answer, Next, Scene, Script, StepOf } from "../step";
import { stopsOf, worthAsking } from "../stops";
import { verdicts } from "../verdicts";

const RUN_UP = 0.5; // seconds played before a stop that is jumped to, to show which object it is

type Following = Scene<StepOf<"follow">>;

/** Undefined when the object needs no more stops; null when only the tracker can say. */
function nextStop({ work, track, step }: Following): number | null | undefined {
  const { mode, interval, longest_gap, tolerance } = work.job.schedule;
  const suggestions = mode === "fixed" ? [] : work.paths.suggestions(track);
  const unaided = mode === "fixed" || (!suggestions && work.paths.stalled.value);
  const stops = stopsOf(track, work.job.frames, step.direction, {
    gap: mode === "fixed" ? interval : longest_gap,
    openGap: unaided ? interval : longest_gap,
    evenly: !unaided,
    suggested: worthAsking(suggestions ?? [], tolerance),
  });
  const ahead = stops.find((frame) => (frame - step.from) * step.direction > 0);
  if (ahead !== undefined) return ahead;
  if (!suggestions && !unaided) return null;
  // What was passed over, or has come into doubt since, is asked in a further forward sweep.
  return step.direction > 0 ? stops[0] : undefined;
}

/** Plays up to a stop: all the way if it is the next thing ahead, and otherwise only its last moments. */
function approach({ work, track, step: { direction } }: Following, stop: number, from: number): void {
  const span = spanAt(track, work.job.frames, stop)!;
  const behind = track.keys.map((key) => key.frame).filter((frame) => (stop - frame) * direction > 0);
  const anchor = direction > 0 ? Math.max(span.first, ...behind) : Math.min(span.last, ...behind);
  const onTheWay = (from - anchor) * direction >= 0 && (stop - from) * direction >= 0;
  const runUp = Math.min(Math.abs(stop - anchor), Math.round(RUN_UP * work.job.rate));
  work.playhead.play(stop, onTheWay ? from : stop - direction * runUp);
}

function plan(scene: Following): Next {
  const stop = nextStop(scene);
  if (stop === undefined) return [];
  const { playhead } = scene.work;
  const underWay = playhead.playing.value && playhead.destination.value === stop;
  scene.amend({ stop });
  if (stop !== null && !underWay) approach(scene, stop, scene.work.frame);
}

export const follow: Script<"follow"> = {
  enter: plan,

  // The video sets off at once, and the stop moves if the tracker asks for an earlier one.
  tracked(scene) {
    const { step, work } = scene;
    const underWay = work.playhead.playing.value && work.playhead.destination.value === step.stop;
    if (step.stop === null || underWay) return plan(scene);
  },

  prompt(scene) {
    const { work, track, step } = scene;
    const { playhead } = work;
    const name = work.name(track);
    const stop = step.stop;
    if (stop == null)
      return { title: `Checking ${name}…`, hint: "The tracker is looking for doubts.", answers: [] };
    if (playhead.playing.value) {
      return {
        title: `Watch ${name}`,
        hint: "The video stops by itself. Press Space to stop it sooner.",
        answers: [{ label: "Skip to the stop", key: "S", anytime: true, run: () => playhead.seek(stop) }],
      };
    }
    const replay: Answer =
      (stop - work.frame) * step.direction > 0
        ? { label: "Play on", key: "Space", anytime: true, run: () => playhead.play(stop) }
        : { label: "Watch again", key: "A", anytime: true, run: () => approach(scene, stop, step.from) };
    return {
      title: work.sighting(track) ? `Does the box fit ${name}?` : `${name} has no box here`,
      hint:
        work.sighting(track)?.source === "provisional"
          ? "The dashed box is a guess until the tracker gets here. Wait for it, or drag it."
          : "If not, drag it, or draw it afresh.",
      answers: [...verdicts(work, track, (from) => [{ ...step, from, stop: undefined }]), replay],
    };
  },
};

export const check: Script<"check"> = {
  enter: ({ work, step, track }) =>
    work.paths.course(track)[step.frame] ? work.playhead.seek(step.frame) : [],
  prompt: ({ work, track, step }) => ({
    title: `Does the box fit ${work.name(track)}?`,
    hint: `${step.reason === "doubt" ? "This frame is among the most doubtful." : "It can just be seen here."} If not, drag it, or draw it afresh.`,
    answers: verdicts(work, track, () => []),
  }),
};
