import { riskiest } from "../../check/risks";
import { type Tile, tilesOf } from "../../check/tiles";
import { sheetQueue, uncheckedTracks, usesSheets } from "../../check/unchecked";
import type { Sighting } from "../../model/types";
import type { Workspace } from "../../workspace";
import type { StepContext, StepHandler } from "../handler";
import { type Answer, FINISH_KEY, type NextSteps, type Step, type StepOf } from "../step";
import { unkeyedEnds } from "../stops";
import { cropAnswers, drawOnVideo, fullPicturePrompt, goToCrop, markedTile } from "./crops";

/** The steps up to the submission. They play the video `from` a frame on, or not at all if that is null. */
export function reviewSteps(from: number | null): Step[] {
  const watching: Step[] = from === null ? [] : [{ kind: "watch", started: false, from }];
  return [{ kind: "unchecked" }, ...watching, { kind: "doubts" }, { kind: "submit" }];
}

const leave = (work: Workspace): Answer => ({
  label: "Back to drawing",
  anytime: true,
  run() {
    work.playhead.pause();
    work.set({ steps: work.steps.value.slice(-1) });
  },
});

const waiting = (work: Workspace) => ({
  title: "Waiting for the tracker…",
  hint: "Your work is safe, and you can go on editing. The review starts when every path is in.",
  answers: [leave(work)],
});

function start({ work, step, updateStep }: StepContext<StepOf<"watch">>): void {
  if (step.started || !work.paths.complete(work.tracks.value)) return;
  updateStep({ started: true });
  work.set({ selected: null, hidden: [] });
  work.view.zoom.value = 1;
  work.playhead.play(work.lastFrame, step.from ?? 0);
}

export const watch: StepHandler<"watch"> = {
  enter: start,
  onPathUpdate: start,
  prompt({ work, step }) {
    if (!step.started) return waiting(work);
    const { playhead } = work;
    const over = work.frame === work.lastFrame && work.isStill;
    const toggle = () => (playhead.playing.value ? playhead.pause() : playhead.play(work.lastFrame));
    return {
      title: over ? "Did it all look right?" : step.from ? "Watch the rest once" : "Watch your result once",
      hint: "If something has no box, pause and draw it. If a box slips, drag it back.",
      answers: [
        over
          ? { label: "Yes, go on", key: "Enter", primary: true, run: () => [] }
          : { label: playhead.playing.value ? "Pause" : "Play on", key: "Space", anytime: true, run: toggle },
        leave(work),
      ],
    };
  },
};

/** The crops of the closing review. One whose box has been taken away since is left out. */
export function reviewTiles(work: Workspace, crops: readonly Sighting[] = []): Tile[] {
  return crops.flatMap(({ track: id, frame }) => {
    const track = work.track(id);
    return (track && tilesOf(work, track, [frame]).find((tile) => tile.frame === frame && tile.shown)) ?? [];
  });
}

/** First come the ends that nobody has confirmed, of tracks that have had no sheet. */
function showDoubts({ work, step, updateStep }: StepContext<StepOf<"doubts">>): NextSteps {
  const tracks = work.tracks.value.filter((track) => work.editable(track) && !track.checked);
  for (const track of usesSheets(work) ? [] : tracks) {
    const [frame] = unkeyedEnds(track, work.job.frames);
    if (frame !== undefined) return [{ kind: "check", track: track.id, frame, reason: "doubt" }, step];
  }
  if (!step.crops && !work.paths.complete(work.tracks.value))
    return work.paths.stalled.value ? [] : undefined;
  const crops = step.crops ?? riskiest(work);
  const [first] = reviewTiles(work, crops);
  if (!first) return [];
  updateStep({ crops });
  goToCrop(work, first.frame, true, first.track);
}

export const doubts: StepHandler<"doubts"> = {
  enter: showDoubts,
  onPathUpdate: (context) => (context.step.crops ? undefined : showDoubts(context)),
  drawn({ work, step }, box) {
    drawOnVideo(work, work.selected.value!, box);
    return [step];
  },
  prompt({ work, step }) {
    if (!step.crops) return { title: "Looking for doubtful frames…", answers: [leave(work)] };
    if (step.at == null) return fullPicturePrompt("The full picture", step);
    return {
      title: "Do these boxes fit too?",
      hint: "These are the frames that are most in doubt, from all objects. Drag on a crop to draw its box afresh.",
      answers: [
        { label: "They all fit", key: "Enter", primary: true, anytime: true, run: () => [] },
        leave(work),
        ...cropAnswers(work, markedTile(work, reviewTiles(work, step.crops), step)),
      ],
    };
  },
};

const checkTheRest = ({ work, step }: StepContext<StepOf<"submit">>): NextSteps =>
  sheetQueue(work).length ? [{ kind: "unchecked" }, step] : undefined;

export const submit: StepHandler<"submit"> = {
  enter: (context) => checkTheRest(context) ?? context.work.set({ selected: null }),
  onPathUpdate: checkTheRest,
  prompt(context) {
    const { work, submit } = context;
    if (sheetQueue(work).length) {
      const check = { label: "Check them", key: "Enter", primary: true, run: () => checkTheRest(context) };
      return { title: "Some objects are unchecked", answers: [check, leave(work)] };
    }
    if (uncheckedTracks(work).length) return waiting(work);
    const count = work.tracks.value.length;
    return {
      title: "Ready to submit",
      hint: count
        ? `You have boxed ${count === 1 ? "one object" : `${count} objects`}.`
        : "You found nothing to box in this video.",
      answers: [
        {
          label: count ? "Submit" : "Submit: nothing here",
          key: FINISH_KEY,
          primary: true,
          anytime: true,
          run: submit,
        },
        leave(work),
      ],
    };
  },
};
