import { handIn } from "../crowd/handIn";
import type { Answer, Prompt } from "../guide/step";
import { address, switchToCurrentJob, switchToPractice } from "../sync/address";
import type { JobLifecycle } from "../sync/lifecycle";
import type { Saver } from "../sync/saver";
import type { Workspace } from "../workspace";

export const segmentLink = (id: string) => `#segment=${encodeURIComponent(id)}`;
export const videoLink = (id: string) => `/#/videos/${encodeURIComponent(id)}`;

const reload = () => location.reload();

/** The buttons that lead on from a job that has ended. */
function nextActions(lifecycle: JobLifecycle): Answer[] {
  const job = lifecycle.job.value;
  const primary = { key: "Enter", primary: true };
  const { finish } = job;
  if (finish) return [{ ...primary, label: "Hand it in now", run: () => handIn(finish) }];
  if (job.answer) return [{ ...primary, label: "Back to my job", run: () => switchToPractice(false) }];
  if (address.listing) return [];
  if (address.job) return [{ ...primary, label: "Go on working", run: switchToCurrentJob }];
  if (!job.place) return [{ ...primary, label: "Next job", run: reload }];
  const { next_segment, video_id } = job.place;
  const toVideo = {
    label: "See the whole video and export",
    run: () => location.assign(videoLink(video_id)),
  };
  const again = { label: "Edit this segment again", run: reload };
  if (!next_segment) return [{ ...primary, ...toVideo }, again];
  return [
    { ...primary, label: "Next segment", run: () => location.assign(segmentLink(next_segment)) },
    again,
    toVideo,
  ];
}

/** The prompt that replaces the guide's while the job is read-only, and otherwise undefined. */
export function lifecyclePrompt(lifecycle: JobLifecycle, saver: Saver, work: Workspace): Prompt | undefined {
  const unsent = saver.unsaved.value.length
    ? "Your last changes here came too late to be part of it."
    : undefined;
  switch (lifecycle.phase.value) {
    case "leased":
      return undefined;
    case "waiting":
      if (lifecycle.asksForDonation.value) return { title: "One last question", answers: [] };
      return {
        title: saver.unsaved.value.length ? "Saving, then submitting…" : "Waiting for the tracker…",
        hint: "Your work is submitted as soon as every path is in. Keep this tab open until then.",
        answers: [{ label: "Go on editing", key: "Escape", run: () => lifecycle.cancel() }],
      };
    case "sending":
      if (!lifecycle.offline.value) return { title: "Submitting…", answers: [] };
      return {
        title: "Waiting for the server…",
        hint: "Your boxes are saved, but the server has not confirmed the submission. Keep this tab open: it is sent again until the server answers.",
        answers: [],
      };
    case "checking":
      return { title: "Checking your work…", answers: [] };
    case "accepted":
      return {
        title: work.job.place
          ? `${work.correcting.value ? "Correction" : "Segment"} submitted`
          : work.job.answer
            ? "Practice done"
            : "Submitted",
        hint: unsent ?? lifecycle.job.value.thanks ?? undefined,
        answers: nextActions(lifecycle),
      };
    case "open":
    case "withdrawn":
    case "returned":
      return {
        title: "This job is no longer yours",
        hint:
          (saver.closed.value
            ? "It was handed back, moved to someone else, or lay idle too long."
            : "You handed it back.") + (address.listing ? " Please return the task on the market too." : ""),
        answers: nextActions(lifecycle),
      };
    case "discarded":
      return {
        title: "This work is not used",
        hint: "It was taken out after it had been submitted.",
        answers: nextActions(lifecycle),
      };
    case "elsewhere":
      return {
        title: "This job is open in another tab",
        hint: "Your work has moved there with it. Nothing is lost.",
        answers: [{ label: "Continue here", primary: true, run: reload }],
      };
  }
}
