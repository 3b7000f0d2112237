import { computed, signal } from "@preact/signals";
import type { Schemas } from "../../api/client";
import { area, overlap, sharedArea } from "../model/boxes";
import type { DisplayPath } from "../model/displayPath";
import type { Box } from "../model/types";

const LEAST_CHANCE = 0.3; // of a detection that is shown
const STOP_CHANCE = 0.6; // the mean, for a run of detections to stop the video
const STOP_SECONDS = 0.5; // and how long the run lasts
const LONGEST_GAP_SECONDS = 0.5;
const SAME_OBJECT = 0.3; // IoU
const INSIDE = 0.8; // the share of a detection that lies in a box, for it to be a part of that object

export interface Detection {
  frame: number;
  box: Box;
  chance: number;
  label: string;
}

/** The detections that are in no track. */
export class Strays {
  private detections = signal<readonly Detection[]>([]);

  private all = computed(() => {
    const paths = this.paths();
    const covers = (box: Box, other: Box | undefined) =>
      other && (overlap(box, other) >= SAME_OBJECT || sharedArea(box, other) >= INSIDE * area(box));
    return this.detections.value.filter(
      ({ frame, box }) => !paths.some((path) => covers(box, path[frame]?.box)),
    );
  });

  /** The surest detection of each run that is likely to be an object, in order of frames. */
  readonly stops = computed(() => {
    const runs: Detection[][] = [];
    for (const one of this.all.value) {
      const continues = ({ frame, box }: Detection) =>
        frame < one.frame &&
        one.frame - frame <= LONGEST_GAP_SECONDS * this.rate &&
        overlap(box, one.box) >= SAME_OBJECT;
      const run = runs.findLast((run) => continues(run.at(-1)!));
      if (run) run.push(one);
      else runs.push([one]);
    }
    return runs
      .filter((run) => run.at(-1)!.frame - run[0]!.frame >= STOP_SECONDS * this.rate)
      .filter((run) => run.reduce((sum, { chance }) => sum + chance, 0) >= STOP_CHANCE * run.length)
      .map((run) => run.reduce((a, b) => (b.chance > a.chance ? b : a)))
      .sort((a, b) => a.frame - b.frame);
  });

  /** `paths` gives the boxes that account for a detection. */
  constructor(
    private rate: number,
    private paths: () => DisplayPath[],
  ) {}

  receive({ labels, rows }: Schemas["DetectionsView"]): void {
    this.detections.value = rows
      .map(([frame, left, top, right, bottom, chance, label]): Detection => {
        return { frame, box: [left, top, right, bottom], chance, label: labels[label]! };
      })
      .filter(({ chance }) => chance >= LEAST_CHANCE);
  }

  on(frame: number): Detection[] {
    return this.all.value.filter((one) => one.frame === frame);
  }
}
