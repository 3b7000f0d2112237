import { withAttribute } from "../../model/edits";
import { valueName, valuesOf } from "../../model/flags";
import { visibleSpans } from "../../model/spans";
import { changeAt, timelineOf } from "../../model/timeline";
import type { StepHandler } from "../handler";
import type { Answer } from "../step";
import { goToCrop } from "./crops";

/** One pass over the object for each of its attributes (section 3.5 of the paper). */
export const describe: StepHandler<"describe"> = {
  enter({ work, track, step }) {
    const first = visibleSpans(track, work.job.frames)[0]?.first;
    if (first === undefined || step.passes >= work.label(track).attributes.length) return [];
    return "at" in step ? goToCrop(work, first, true) : work.playhead.seek(first);
  },

  prompt({ work, track, step }) {
    const attribute = work.label(track).attributes[step.passes];
    const next = () => [{ ...step, passes: step.passes + 1 }];
    const done: Answer = { label: "Done", key: "Enter", primary: true, anytime: true, run: next };
    if (!attribute) return { title: `${work.name(track)} has no more attributes`, answers: [done] };

    const frame = step.at ?? work.frame;
    const onSheet = step.at != null;
    const held = changeAt(timelineOf(track, attribute.id), frame)?.value ?? undefined;
    const last = visibleSpans(track, work.job.frames).at(-1)?.last ?? 0;
    const choices = valuesOf(attribute).map((value, i): Answer => ({
      label: valueName(attribute, value),
      key: i < 9 ? String(i + 1) : undefined,
      chosen: value === held,
      anytime: onSheet || work.playhead.playing.value,
      run() {
        if (value !== held) work.put(withAttribute(track, attribute.id, frame, value));
        if (!onSheet && frame < last && !work.playhead.playing.value) work.playhead.play(last);
      },
    }));
    const skip: Answer = { label: "I cannot tell", key: "X", anytime: true, run: next };
    return {
      title: `${work.name(track)}: ${attribute.name}?`,
      hint: onSheet
        ? "Your answer holds from the marked crop on. If it changes, click the crop where it does, and answer again."
        : held === undefined
          ? "Answer for this frame, and the video plays on."
          : "Answer again whenever it changes. Space pauses; D and F find the exact frame.",
      answers: [...choices, held === undefined ? skip : done],
    };
  },
};
