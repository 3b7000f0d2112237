import { spanAt } from "../../model/spans";
import type { StepContext, StepHandler } from "../handler";
import type { Answer, NextSteps, StepOf } from "../step";
import { stopsOf, framesAboveTolerance } from "../stops";
import { boxAnswers } from "../boxAnswers";

const LEAD_IN_SECONDS = 0.5; // played before a stop that is jumped to, to show which object it is

type Following = StepContext<StepOf<"follow">>;

/**
 * The next frame to stop on. Undefined if the track needs no more stops, and null until the tracker answers.
 */
function nextStop({ work, track, step }: Following): number | null | undefined {
  const { mode, interval, longest_gap, tolerance } = work.job.schedule;
  const suggestions = mode === "fixed" ? [] : work.paths.suggestions(track);
  const withoutTracker = mode === "fixed" || (!suggestions && work.paths.stalled.value);
  const stops = stopsOf(track, work.job.frames, step.direction, {
    gap: mode === "fixed" ? interval : longest_gap,
    openGap: withoutTracker ? interval : longest_gap,
    evenly: !withoutTracker,
    suggested: framesAboveTolerance(suggestions ?? [], tolerance),
  });
  const ahead = stops.find((frame) => (frame - step.from) * step.direction > 0);
  if (ahead !== undefined) return ahead;
  if (!suggestions && !withoutTracker) return null;
  // Stops that were skipped, or that the tracker has suggested since, get another forward sweep.
  return step.direction > 0 ? stops[0] : undefined;
}

/** Plays to `stop`: from `from` if no key frame lies between the two, and otherwise from just before it. */
function playToStop({ work, track, step: { direction } }: Following, stop: number, from: number): void {
  const span = spanAt(track, work.job.frames, stop)!;
  const behind = track.keys.map((key) => key.frame).filter((frame) => (stop - frame) * direction > 0);
  const anchor = direction > 0 ? Math.max(span.first, ...behind) : Math.min(span.last, ...behind);
  const onTheWay = (from - anchor) * direction >= 0 && (stop - from) * direction >= 0;
  const leadIn = Math.min(Math.abs(stop - anchor), Math.round(LEAD_IN_SECONDS * work.job.rate));
  work.playhead.play(stop, onTheWay ? from : stop - direction * leadIn);
}

function plan(context: Following): NextSteps {
  const stop = nextStop(context);
  if (stop === undefined) return [];
  const { playhead } = context.work;
  const underWay = playhead.playing.value && playhead.destination.value === stop;
  context.updateStep({ stop });
  if (stop !== null && !underWay) playToStop(context, stop, context.work.frame);
}

export const follow: StepHandler<"follow"> = {
  enter: plan,

  // Playback starts before the path has arrived. If the path suggests an earlier stop, the stop moves.
  onPathUpdate(context) {
    const { step, work } = context;
    const underWay = work.playhead.playing.value && work.playhead.destination.value === step.stop;
    if (step.stop === null || underWay) return plan(context);
  },

  prompt(context) {
    const { work, track, step } = context;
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
        : { label: "Watch again", key: "A", anytime: true, run: () => playToStop(context, stop, step.from) };
    return {
      title: work.displayBox(track) ? `Does the box fit ${name}?` : `${name} has no box here`,
      hint:
        work.displayBox(track)?.source === "provisional"
          ? "The dashed box is a guess until the tracker gets here. Wait for it, or drag it."
          : "If not, drag it, or draw it afresh.",
      answers: [...boxAnswers(work, track, (from) => [{ ...step, from, stop: undefined }]), replay],
    };
  },
};

export const check: StepHandler<"check"> = {
  enter: ({ work, step, track }) =>
    work.paths.displayPath(track)[step.frame] ? work.playhead.seek(step.frame) : [],
  prompt: ({ work, track, step }) => ({
    title: `Does the box fit ${work.name(track)}?`,
    hint: `${step.reason === "doubt" ? "This frame is among the most doubtful." : "It can just be seen here."} If not, drag it, or draw it afresh.`,
    answers: boxAnswers(work, track, () => []),
  }),
};
