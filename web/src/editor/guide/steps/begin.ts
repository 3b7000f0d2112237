import { usesSheets, usesStops } from "../../check/unchecked";
import { relabel } from "../../commands/tracks";
import { newTrack, withVisible } from "../../model/edits";
import { visibleSpans } from "../../model/spans";
import type { Box, Track } from "../../model/types";
import type { Workspace } from "../../workspace";
import type { StepHandler } from "../handler";
import type { Step } from "../step";

/**
 * The steps that follow a track from frame `from`, then `between`, then those that ask for its attributes.
 */
export function stepsForTrack(track: Track, from: number, between: Step[] = []): Step[] {
  return [
    { kind: "follow", track: track.id, direction: 1, from },
    ...between,
    { kind: "describe", track: track.id, passes: 0 },
  ];
}

/** Starts a track with a box on this frame, and returns the steps that ask about it. */
export function addObject(work: Workspace, box: Box, label?: string): Step[] {
  const { frame, job } = work;
  const id = work.trackNumbers.newId();
  const track = newTrack(id, label ?? work.tracks.value.at(-1)?.label ?? job.labels[0]!.id, frame, box);
  const naming: Step[] = label ? [] : [{ kind: "label", track: id }];
  const resume: Step = { kind: "resume", frame };
  if (usesSheets(work)) {
    work.put(withVisible(track, job.frames, 0, frame, true));
    return [...naming, { kind: "sheet", track: id }, resume];
  }
  work.put(track);
  if (!work.guided.value) return naming;
  return [...naming, { kind: "origin", track: id, frame }, ...stepsForTrack(track, frame), resume];
}

export const label: StepHandler<"label"> = {
  enter: ({ work }) => (work.job.labels.length > 1 ? undefined : []),
  prompt: ({ work, track, finish }) => ({
    title: "What is it?",
    answers: work.job.labels.map((choice, i) => ({
      label: choice.name,
      key: i < 9 ? String(i + 1) : undefined,
      anytime: true,
      run: () => relabel(work, track, choice, finish),
    })),
  }),
};

export const origin: StepHandler<"origin"> = {
  enter: ({ work, step }) => (step.frame > 0 ? work.playhead.seek(step.frame) : []),
  prompt: ({ work, track, step: { frame } }) => ({
    title: `Does ${work.name(track)} first appear here?`,
    hint: "Step back with D to look.",
    answers: [
      { label: "Yes, it starts here", key: "Enter", primary: true, anytime: true, run: () => [] },
      {
        label: "No, follow it backwards",
        key: "B",
        anytime: true,
        run() {
          work.put(withVisible(track, work.job.frames, 0, frame, true));
          return [{ kind: "follow", track: track.id, direction: -1, from: frame }];
        },
      },
    ],
  }),
};

export function proposalIn(work: Workspace, step: Step | undefined): Track | undefined {
  return step?.kind === "carry" ? work.job.carry_over.find(({ id }) => id === step.proposal) : undefined;
}

/** Asks whether a carried-over object comes back, if it is out of sight when the previous segment ends. */
function reappearanceSteps(work: Workspace, track: Track): Step[] {
  const from = (visibleSpans(track, work.job.frames).at(-1)?.last ?? -1) + 1;
  if (from > work.lastFrame) return [];
  return [{ kind: "away", track: track.id, direction: 1, from, gone: !usesStops(work), carried: true }];
}

/** Offers a track from the same person's previous segment. It is not saved until they confirm it. */
export const carry: StepHandler<"carry"> = {
  enter({ work, step }) {
    const proposal = proposalIn(work, step);
    if (!proposal || work.track(proposal.id)) return [];
    work.set({ selected: null });
    return work.playhead.seek(visibleSpans(proposal, work.job.frames)[0]?.first ?? 0);
  },
  prompt({ work, step }) {
    const proposal = proposalIn(work, step)!;
    const keep = () => {
      work.put(proposal);
      const search = reappearanceSteps(work, proposal);
      return usesStops(work) ? stepsForTrack(proposal, proposal.keys[0]!.frame, search) : search;
    };
    const keepAll = () => {
      const tracks = work.steps.value.flatMap((other) => proposalIn(work, other) ?? []);
      tracks.forEach((track) => work.put(track));
      return tracks.flatMap((track) => reappearanceSteps(work, track));
    };
    return {
      title: `Carry on with ${work.name(proposal)}?`,
      hint: `You boxed it in the previous segment.${reappearanceSteps(work, proposal).length ? " It went out of sight there. If you keep it, you are asked whether it comes back." : ""}`,
      answers: [
        { label: "Yes, keep it", key: "Enter", primary: true, run: keep },
        ...(usesStops(work) ? [] : [{ label: "Keep them all", key: "A", run: keepAll }]),
        { label: "No, leave it out", key: "X", run: () => [] },
      ],
    };
  },
};
