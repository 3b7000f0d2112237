import { accept } from "../../check/mending";
import { tilesOf } from "../../check/tiles";
import { twinQuestions } from "../../check/twins";
import { isSettled, sheetQueue, uncheckedTracks } from "../../check/unchecked";
import { deleteTrack } from "../../commands/tracks";
import { placedKeys, visibleSpans } from "../../model/spans";
import type { StepHandler } from "../handler";
import type { Step } from "../step";
import { cropAnswers, drawOnVideo, fullPicturePrompt, goToCrop, markedTile } from "./crops";
import { questionSteps } from "./question";

/** Shows the sheet of each unchecked track in turn. */
export const unchecked: StepHandler<"unchecked"> = {
  enter({ work, step }) {
    const [track] = sheetQueue(work);
    return track ? [{ kind: "sheet", track: track.id }, step] : [];
  },
};

export const sheet: StepHandler<"sheet"> = {
  enter({ work, track, step }) {
    const { frames } = work.job;
    const first = placedKeys(track, frames)[0]?.frame ?? visibleSpans(track, frames)[0]?.first ?? 0;
    work.set({ locked: work.locked.value.filter((id) => id !== track.id) });
    goToCrop(work, step.at ?? first, true);
  },

  drawn({ work, track, step }, box) {
    drawOnVideo(work, track, box);
    return [{ ...step, at: work.frame }];
  },

  prompt({ work, track, step }) {
    const name = work.name(track);
    if (step.at == null) return fullPicturePrompt(`${name} in the full picture`, { ...step, at: work.frame });
    const settled = isSettled(work, track);
    const later = !settled && work.paths.stalled.value;
    const done = (): Step[] | void => {
      if (later) return [];
      if (!settled) return work.showNotice("The tracker is still at work on this object.");
      accept(work, track);
      const twins = questionSteps(work, twinQuestions(work, work.track(track.id)!));
      return [{ kind: "describe", track: track.id, passes: 0, at: 0 }, ...twins];
    };
    const left = uncheckedTracks(work).filter((other) => other !== track).length;
    return {
      title: settled || later ? `Does every box fit ${name}?` : `Tracking ${name}…`,
      hint: later
        ? "The dashed boxes are guesses until the tracker answers. This sheet comes back when it has."
        : "If one does not, drag on that crop to draw it afresh. Its neighbours follow, so start in the middle of several. If a crop with no box shows the object, draw it there too.",
      note: left ? `${left} more to check` : undefined,
      answers: [
        {
          label: later ? "Check it later" : "They all fit",
          key: "Enter",
          primary: true,
          anytime: true,
          run: done,
        },
        { label: "Remove this object", key: "X", anytime: true, run: () => deleteTrack(work, track) },
        ...cropAnswers(work, markedTile(work, tilesOf(work, track), step)),
      ],
    };
  },
};
