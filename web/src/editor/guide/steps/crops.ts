/** What the steps have in common that lay crops over the video. */

import { batch } from "@preact/signals";
import { goneFromHere, hiddenHere, notThereYet, someoneElse } from "../../check/mending";
import { nearestTile, type Tile } from "../../check/tiles";
import { withOutside, withPlacedKey } from "../../model/edits";
import type { Box, Track } from "../../model/types";
import type { Workspace } from "../../workspace";
import type { Answer, Covering, Prompt, Step } from "../step";

/** What can be said of a crop with a box. Each has a button on the crop, and a key for the marked one. */
export const VERDICTS = [
  { label: "Not there yet", key: "B", icon: "starts", mend: notThereYet },
  { label: "Hidden here", key: "H", icon: "hidden", mend: hiddenHere },
  { label: "Gone from here", key: "G", icon: "ends", mend: goneFromHere },
  { label: "Someone else from here", key: "S", icon: "split", mend: someoneElse },
] as const;

export const OPEN_PICTURE = { label: "Open the full picture", key: "P", icon: "fit" } as const;

/** Goes to a frame. The current step's crops stay over the video if `covered`, and mark that frame. */
export function goToCrop(work: Workspace, frame: number, covered: boolean, track?: Track): void {
  const [step, ...rest] = work.steps.value;
  const selected = track?.id ?? work.state.value.selected;
  batch(() => {
    work.set({ steps: [{ ...step, at: covered ? frame : null } as Step, ...rest], selected });
    work.playhead.seek(frame, !covered);
  });
}

/** The crop that keys act on. */
export function markedTile(work: Workspace, tiles: readonly Tile[], { at }: Covering): Tile | undefined {
  return nearestTile(
    tiles.filter(({ track }) => track === work.selected.value),
    at ?? 0,
  );
}

export function cropAnswers(work: Workspace, tile: Tile | undefined): Answer[] {
  if (!tile) return [];
  const verdicts = VERDICTS.map(({ mend, ...verdict }) => ({
    ...verdict,
    run: () => (tile.shown ? mend(work, tile) : work.showNotice("The marked crop has no box.")),
  }));
  const open = { ...OPEN_PICTURE, run: () => goToCrop(work, tile.frame, false) };
  return [...verdicts, open].map((answer, i) => ({
    ...answer,
    anytime: true,
    heading: i ? undefined : "On the marked crop",
  }));
}

/** The prompt of a step whose crops have given way to the video. */
export function fullPicturePrompt(title: string, back: Step): Prompt {
  return {
    title,
    hint: "Play or step through the video, and drag or draw a box on any frame.",
    answers: [{ label: "Back to the crops", key: "Enter", primary: true, anytime: true, run: () => [back] }],
  };
}

/** Gives the track a key frame on the current frame, and brings it back there if it is outside. */
export function drawOnVideo(work: Workspace, track: Track, box: Box): void {
  const visible = work.displayBox(track) ? track : withOutside(track, work.frame, false);
  work.put(withPlacedKey(visible, work.job, work.frame, box));
}
