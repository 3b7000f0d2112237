import { spanAt } from "../../model/spans";
import type { StepContext, StepHandler } from "../handler";
import type { Answer, StepOf } from "../step";
import { stopsOf } from "../stops";
import { boxAnswers } from "../boxAnswers";

const LEAD_IN_SECONDS = 0.5; // played before a stop that is jumped to, to show which object it is

type Following = StepContext<StepOf<"follow">>;

/** The next frame to stop on, or undefined if the track needs no more stops. */
function nextStop({ work: { job }, track, step }: Following): number | undefined {
  const stops = stopsOf(track, job.frames, step.direction, job.schedule.interval);
  const ahead = stops.find((frame) => (frame - step.from) * step.direction > 0);
  // Stops that were skipped get another forward sweep.
  return ahead ?? (step.direction > 0 ? stops[0] : undefined);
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

export const follow: StepHandler<"follow"> = {
  enter(context) {
    const stop = nextStop(context);
    if (stop === undefined) return [];
    context.updateStep({ stop });
    return playToStop(context, stop, context.work.frame);
  },

  prompt(context) {
    const { work, track, step } = context;
    const { playhead } = work;
    const name = work.name(track);
    const stop = step.stop ?? work.frame;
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
    hint: `${step.reason === "doubt" ? "Nobody has confirmed that it is here." : "It can just be seen here."} If not, drag it, or draw it afresh.`,
    answers: boxAnswers(work, track, () => []),
  }),
};
