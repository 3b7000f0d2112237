import { closestFrame, merge, splitOff } from "../../check/mending";
import { deleteTrack } from "../../commands/tracks";
import { swap } from "../../model/splitJoin";
import type { Question, Sighting, Track } from "../../model/types";
import type { Workspace } from "../../workspace";
import type { StepHandler } from "../handler";
import type { Answer, Step } from "../step";
import { fullPicturePrompt, goToCrop } from "./crops";

// A sheet shows a fault too, so a question comes first only if the proposal is likelier wrong than right.
const BEFORE_SHEETS = 0.5; // chance
// No sheet shows that its object comes back much later, so a `join` is asked afterwards if it is worth its time.
const AFTER_SHEETS = 10; // boxes that it is expected to mend

/** The steps that ask these questions, apart from any that have been queued before. */
export function questionSteps(work: Workspace, questions: readonly Question[]): Step[] {
  return questions.flatMap(({ kind, tracks, frames }): Step[] => {
    const name = `${kind} ${tracks.toSorted()} ${kind === "join" ? "" : frames}`;
    if (work.offered.has(name)) return [];
    work.offered.add(name);
    return [{ kind: "question", question: { kind, tracks, frames } }];
  });
}

/** The proposal's likeliest faults, the sheets of its tracks, and then the objects that may have returned. */
export function proposalSteps(work: Workspace): Step[] {
  const open = (work.job.proposal?.questions ?? []).filter(({ tracks }) =>
    tracks.every((id) => !work.track(id)?.checked),
  );
  const first = questionSteps(
    work,
    open.filter(({ chance }) => chance >= BEFORE_SHEETS),
  );
  const last = questionSteps(
    work,
    open.filter(({ kind, chance, boxes }) => kind === "join" && chance * boxes >= AFTER_SHEETS),
  );
  return first.length || last.length
    ? [...first, { kind: "unchecked" }, ...last, { kind: "resume", frame: 0 }]
    : [];
}

/** For each of a question's pictures, the boxes on it. */
export function sightingsOf({ kind, tracks, frames }: Question): Sighting[][] {
  return frames.map((frame, i) =>
    (kind === "join" ? [tracks[i]!] : tracks).map((track) => ({ track, frame })),
  );
}

/** Points the waiting questions at the tracks that have their boxes now, from `from` on. */
function redirect(work: Workspace, from: number, ids: Map<string, string>): void {
  const steps = work.steps.value.map((step): Step => {
    if (step.kind !== "question") return step;
    const { kind, tracks, frames } = step.question;
    const now = tracks.map((id, i) => (frames[kind === "join" ? i : 0]! >= from && ids.get(id)) || id);
    return { ...step, question: { kind, tracks: now, frames } };
  });
  work.set({ steps });
}

/** The question in words, the answer that says that the tracks are wrong, and the edit that mends them. */
function wording(work: Workspace, { kind, tracks, frames }: Question): [string, "Y" | "N", () => void] {
  const [a, b] = tracks.map((id) => work.track(id)) as [Track, Track];
  const [from, to] = frames as [number, number];
  const joinBoth = () => {
    merge(work, a, b);
    redirect(work, 0, new Map([[b.id, a.id]]));
  };
  const splitBetween = () => {
    const frame = Math.ceil((from + to) / 2);
    const later = splitOff(work, a, frame);
    if (later) redirect(work, frame, new Map([[a.id, later.id]]));
  };
  const swapBetween = () => {
    const frame = closestFrame(work, a, b, from, to);
    swap(a, b, frame, work.shown)?.forEach((track) => work.put(track));
    redirect(
      work,
      frame,
      new Map([
        [a.id, b.id],
        [b.id, a.id],
      ]),
    );
  };
  switch (kind) {
    case "join":
      return ["Is this the same object?", "Y", joinBoth];
    case "split":
      return ["Is this the same object?", "N", splitBetween];
    case "swap":
      return ["Have the two boxes swapped objects?", "Y", swapBetween];
    case "real":
      return [`Is there a ${work.label(a).name} in this box?`, "N", () => deleteTrack(work, a)];
  }
}

/** Whether the question's boxes are still there, on as many tracks as it names. */
export function applies(work: Workspace, question: Question): boolean {
  const hasBox = ({ track: id, frame }: Sighting) => {
    const track = work.track(id);
    return track && work.shown(track)[frame];
  };
  return (
    new Set(question.tracks).size === question.tracks.length && sightingsOf(question).flat().every(hasBox)
  );
}

export const question: StepHandler<"question"> = {
  enter({ work, step }) {
    if (!applies(work, step.question)) return [];
    work.set({ selected: null });
    return goToCrop(work, step.question.frames[0]!, true);
  },

  prompt({ work, step }) {
    const skip: Answer = { label: "I cannot tell", key: "X", anytime: true, run: () => [] };
    if (!applies(work, step.question))
      return { title: "This question is settled", answers: [{ ...skip, label: "Go on" }] };
    const [title, faulty, mend] = wording(work, step.question);
    if (step.at == null) return fullPicturePrompt(title, step);
    const answer = (label: string, key: string): Answer => ({
      ...{ label, key, anytime: true },
      run: () => (key === faulty && mend(), []),
    });
    const { frames } = step.question;
    const around = Math.round(work.job.rate / 2);
    const watch = () =>
      work.playhead.play(
        Math.min(Math.max(...frames) + around, work.lastFrame),
        Math.max(Math.min(...frames) - around, 0),
      );
    return {
      title,
      answers: [
        answer("Yes", "Y"),
        answer("No", "N"),
        skip,
        { label: "Watch it", key: "Space", anytime: true, run: watch },
      ],
    };
  },
};
