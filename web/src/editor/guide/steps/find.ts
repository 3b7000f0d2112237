import { sheetQueue, usesSheets } from "../../check/unchecked";
import type { StepHandler } from "../handler";
import { FINISH_KEY } from "../step";
import { missingPrompt } from "./missing";
import { reviewSteps } from "./review";

const MAX_LABELS_NAMED = 5; // labels

/** Asks for the next object, once every track is checked. It is always the last step of the queue. */
export const find: StepHandler<"find"> = {
  enter({ work, step }) {
    if (!work.guided.value || !sheetQueue(work).length) return;
    return [{ kind: "unchecked" }, { kind: "resume", frame: work.playhead.destination.value }, step];
  },

  prompt({ work, step, submit }) {
    const any = work.tracks.value.length > 0;
    const review = () => [...reviewSteps(0), step];
    if (work.correcting.value) {
      return {
        title: "Correct what is wrong",
        hint: "Drag a box to move it. To add an object that is missing, drag where there is no box.",
        answers: [
          { label: "Review first", anytime: true, run: review },
          { label: "Submit the correction", key: FINISH_KEY, anytime: true, run: submit },
        ],
      };
    }
    if (!work.guided.value) {
      return {
        title: "Free editing",
        hint: "Drag to draw an object. Move its box on any frame, and the tracker fills the frames between.",
        answers: [
          { label: "Review first", anytime: true, run: review },
          { label: any ? "Submit" : "Submit: nothing here", key: FINISH_KEY, anytime: true, run: submit },
        ],
      };
    }
    const names = work.job.labels.map((label) => label.name);
    const wanted =
      names.length > MAX_LABELS_NAMED
        ? "object"
        : new Intl.ListFormat("en", { type: "disjunction" }).format(names);
    if (usesSheets(work)) return missingPrompt(work, step, wanted);
    return {
      title: any ? "Draw the next object" : "Draw your first box",
      hint: `Drag a tight box around one ${wanted}${any ? " that has none yet" : ""}. ${any ? "Hold Shift to start on top of another box. " : ""}Play the video to find those that come later.`,
      answers: [
        { label: any ? "No more objects" : "Nothing here", key: FINISH_KEY, anytime: true, run: review },
      ],
    };
  },
};

/** Goes back to where the person was looking for objects. */
export const resume: StepHandler<"resume"> = {
  enter({ work, step }) {
    work.set({ selected: null });
    work.playhead.seek(step.frame);
    return [];
  },
};

/** Pauses the guide while the person edits something other than the track that it asked about. */
export const detour: StepHandler<"detour"> = {
  prompt: () => ({
    title: "Editing by hand",
    hint: "Change what you like, then take up the guide where you left it.",
    answers: [{ label: "Back to the guide", key: "Enter", primary: true, anytime: true, run: () => [] }],
  }),
};
