import { usesStops } from "../../check/unchecked";
import { withKey, withVisible } from "../../model/edits";
import { usedKeys, visibility } from "../../model/spans";
import type { Direction, Track } from "../../model/types";
import type { Workspace } from "../../workspace";
import type { StepContext, StepHandler } from "../handler";
import type { NextSteps, Prompt, Step, StepOf } from "../step";

/** The box of the nearest key frame, if the track has no box on this frame. */
function lastSeen(work: Workspace, track: Track): Prompt["marker"] {
  if (work.displayBox(track)) return undefined;
  const distance = (key: { frame: number }) => Math.abs(key.frame - work.frame);
  const [nearest] = usedKeys(track, work.job.frames).sort((a, b) => distance(a) - distance(b));
  return nearest && { box: nearest.box, text: "last seen" };
}

/** The last frame, going from `from` in `direction`, before the track is visible again or the job ends. */
function endOfAbsence(work: Workspace, track: Track, from: number, direction: Direction): number {
  const visible = visibility(track, work.job.frames);
  let frame = from;
  while (visible[frame + direction] === false) frame += direction;
  return frame;
}

/**
 * Records whether the object is visible on the current frame, and narrows the search. The person may have
 * stepped to any frame in its range.
 */
function decide({ work, step }: StepContext<StepOf<"edge">>, track: Track, visible: boolean): NextSteps {
  const { frame, job } = work;
  const outward = Math.sign(step.unseen - step.seen);
  if (visible) {
    if ((frame - step.unseen) * outward >= 0)
      return work.showNotice("Step back: you marked it as not visible here.");
    work.put(
      withVisible(track, job.frames, step.seen, (frame - step.seen) * outward > 0 ? frame : step.seen, true),
    );
    return [(frame - step.seen) * outward > 0 ? { ...step, seen: frame } : step];
  }
  if ((frame - step.seen) * outward <= 0) return work.showNotice("Step on: you marked it as visible here.");
  const unseen = (step.unseen - frame) * outward > 0 ? frame : step.unseen;
  work.put(withVisible(track, job.frames, unseen, step.unseen, false));
  return [{ ...step, unseen }];
}

/** Binary search for the frame on which an object appears or disappears: five answers for thirty frames. */
export const edge: StepHandler<"edge"> = {
  enter({ work, track, step: { seen, unseen } }) {
    if (Math.abs(unseen - seen) > 1) return work.playhead.seek(Math.floor((seen + unseen) / 2));
    if (track.keys.some((key) => key.frame === seen)) return [];
    return [{ kind: "check", track: track.id, frame: seen, reason: "edge" }];
  },
  drawn: (context, box) => decide(context, withKey(context.track, context.work.frame, box), true),
  prompt(context) {
    const { work, track, step } = context;
    const left = Math.ceil(Math.log2(Math.abs(step.unseen - step.seen)));
    return {
      title: `Can you see ${work.name(track)} here?`,
      hint: `Finding the frame where it ${step.seen < step.unseen ? "disappears" : "appears"}. Never mind the box. ${left > 1 ? `At most ${left} questions.` : "Last question."}`,
      marker: lastSeen(work, track),
      answers: [
        { label: "Yes", key: "Y", run: () => decide(context, track, true) },
        { label: "No", key: "N", run: () => decide(context, track, false) },
      ],
    };
  },
};

/** Looks for an object's return. If it was only hidden, the video plays on and stops at the fixed rate. */
export const away: StepHandler<"away"> = {
  enter({ work, track, step: { from, direction, gone } }) {
    const left = Math.abs(endOfAbsence(work, track, from, direction) - from);
    if (!left) return [];
    if (gone) return work.playhead.seek(from);
    return work.playhead.play(from + direction * Math.min(left, work.job.schedule.interval), from);
  },

  drawn({ work, track, step: { from, direction, carried } }, box) {
    const { frame } = work;
    const keyed = withKey(track, frame, box);
    if (work.displayBox(track)) return work.put(keyed);
    const start = endOfAbsence(work, track, frame, -direction as Direction);
    const unseen = (frame - from) * direction > 0 && (from - start) * direction >= 0 ? from : start;
    const shown = withVisible(
      track,
      work.job.frames,
      frame,
      endOfAbsence(work, track, frame, direction),
      true,
    );
    work.put(withKey(shown, frame, box));
    const search: Step[] = unseen === frame ? [] : [{ kind: "edge", track: track.id, seen: frame, unseen }];
    if (carried && !usesStops(work)) return search;
    return [...search, { kind: "follow", track: track.id, direction, from: unseen }];
  },

  prompt({ work, track, step }) {
    const { playhead } = work;
    const name = work.name(track);
    const marker = lastSeen(work, track);
    const end = endOfAbsence(work, track, step.from, step.direction);
    const [again, never] =
      step.direction > 0
        ? ["come back", "It does not come back"]
        : ["show earlier", "It does not show earlier"];
    const why = step.carried
      ? " It was out of sight when the previous segment ended, and stays one object this way."
      : "";
    if (step.gone) {
      const toggle = () => (playhead.playing.value ? playhead.pause() : playhead.play(end));
      return {
        title: `Does ${name} ${again}?`,
        hint: `If it does, draw its box on any frame where you see it.${why}`,
        marker,
        answers: [
          { label: never, key: "Enter", primary: true, anytime: true, run: () => [] },
          { label: "Watch for it", key: "Space", anytime: true, run: toggle },
        ],
      };
    }
    const stillHidden = () => [work.displayBox(track) ? step : { ...step, from: work.frame }];
    return {
      title: `Can you see ${name} again?`,
      hint: `If you can, draw its box.${why}`,
      marker,
      answers: [
        { label: "Still hidden", key: "Enter", primary: true, run: stillHidden },
        { label: never, key: "G", anytime: true, run: () => [] },
      ],
    };
  },
};
