import type { Workspace } from "../../workspace";
import type { StepContext, StepHandler } from "../handler";
import { type Answer, FINISH_KEY, type NextSteps, type StepOf } from "../step";
import { unkeyedEnds } from "../stops";

// The review shows at least MIN_DOUBTS frames, and more only while they exceed the schedule's tolerance.
const MIN_DOUBTS = 3;
const MAX_DOUBTS = 10;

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
  work.playhead.play(work.lastFrame, 0);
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
      title: over ? "Did it all look right?" : "Watch your result once",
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

function nextDoubt({ work, step }: StepContext<StepOf<"doubts">>): NextSteps {
  const tracks = work.tracks.value.filter((track) => work.editable(track));
  for (const track of tracks) {
    const [frame] = unkeyedEnds(track, work.job.frames);
    if (frame !== undefined) return [{ kind: "check", track: track.id, frame, reason: "doubt" }, step];
  }
  if (step.shown >= MAX_DOUBTS) return [];
  if (!work.paths.complete(tracks)) return work.paths.stalled.value ? [] : undefined;
  const [worst] = tracks
    .flatMap((track) => work.paths.suggestions(track)!.map((one) => ({ ...one, track: track.id })))
    .sort((a, b) => b.expected_change - a.expected_change);
  if (!worst || (step.shown >= MIN_DOUBTS && worst.expected_change < work.job.schedule.tolerance)) return [];
  return [
    { kind: "check", track: worst.track, frame: worst.frame, reason: "doubt" },
    { ...step, shown: step.shown + 1 },
  ];
}

export const doubts: StepHandler<"doubts"> = {
  enter: nextDoubt,
  onPathUpdate: nextDoubt,
  prompt: ({ work }) => ({ title: "Looking for doubtful frames…", answers: [leave(work)] }),
};

export const submit: StepHandler<"submit"> = {
  enter: ({ work }) => work.set({ selected: null }),
  prompt({ work, submit }) {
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
