import { useLayoutEffect, useRef } from "preact/hooks";
import type { Editor } from "../editor";
import { markedTile } from "../guide/steps/crops";
import { applies } from "../guide/steps/question";
import { reviewTiles } from "../guide/steps/review";
import { geometryKey } from "../model/equality";
import type { Track } from "../model/types";
import type { Wanted } from "../video/pictureCache";
import type { Workspace } from "../workspace";
import { Changes } from "./changes";
import { questionCrops, QuestionView } from "./QuestionView";
import { Sheet } from "./Sheet";
import { type Tile, tilesOf } from "./tiles";
import { isSettled, sheetQueue, usesSheets } from "./unchecked";
import "./check.css";

const MAX_SHARED_FRAMES = 24; // that are decoded before any sheet needs them

/** The frames that the sheet of a newly drawn object will show. */
function sharedFrames({ job }: Workspace): Wanted[] {
  const count = Math.ceil(job.frames / job.gop_frames);
  if (count > MAX_SHARED_FRAMES) return [];
  return Array.from({ length: count }, (_, i) => ({
    frame: i * job.gop_frames,
    region: [0, 0, job.width, job.height],
  }));
}

/** The crops that the person will probably see after the current step's. */
function upcoming(work: Workspace, current: Track | undefined): Wanted[] {
  const step = work.steps.value[1];
  const asked =
    step?.kind === "question" && applies(work, step.question) ? questionCrops(work, step.question) : [];
  const track = sheetQueue(work).find((one) => one !== current);
  return [...asked, ...(track && isSettled(work, track) ? tilesOf(work, track) : [])];
}

/** What the current step lays over the video: a sheet, or a question's pictures. */
export function Crops({ editor }: { editor: Editor }) {
  const { work, guide, pictures } = editor;
  const changes = useRef(new Changes()).current;
  const step = guide.step.value;
  const covered = guide.covered.value && "at" in step;
  const track = guide.subject.value;
  const crops =
    covered && step.kind === "question" && applies(work, step.question)
      ? questionCrops(work, step.question)
      : [];
  const tiles: Tile[] = !covered
    ? []
    : track
      ? tilesOf(work, track)
      : step.kind === "doubts"
        ? reviewTiles(work, step.crops)
        : [];

  // A box that waits for the tracker is about to move, so its crop is not worth decoding.
  const waiting = !work.paths.stalled.value && tiles.some((tile) => tile.shown?.source === "provisional");
  const due = tiles.filter(
    ({ shown, frame }) =>
      !waiting || frame % work.job.gop_frames === 0 || (shown && shown.source !== "provisional"),
  );
  const wanted = [...crops, ...due];
  const active = covered || (usesSheets(work) && !work.correcting.value && !work.readOnly.value);
  useLayoutEffect(() => {
    const later =
      !active || waiting ? [] : [...(covered ? upcoming(work, track) : []), ...sharedFrames(work)];
    pictures.want([...wanted, ...later]);
  }, [active, waiting, JSON.stringify(wanted.map(({ frame, region }) => [frame, region]))]);

  if (!covered) return null;
  if (step.kind === "question") return <QuestionView editor={editor} crops={crops} />;
  const changed = track ? changes.since(track.id, geometryKey(track), tiles, !waiting) : () => false;
  return <Sheet {...{ editor, track, tiles, waiting, changed }} marked={markedTile(work, tiles, step)} />;
}
