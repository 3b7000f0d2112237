import type { Editor } from "../editor";
import { proposalIn } from "../guide/steps/begin";
import { courseOf } from "../model/course";
import { isOccluded } from "../model/edits";
import { changeAt, timelineOf } from "../model/timeline";
import type { Box, Track } from "../model/types";
import type { Workspace } from "../workspace";
import { type Look, MOST_NAMED, Pen } from "./pen";

const FADED = 0.7;
const DIMMED = 0.15;

function caption(work: Workspace, track: Track): string {
  const values = work.label(track).attributes.flatMap(({ id, name }) => {
    const value = changeAt(timelineOf(track, id), work.frame)?.value;
    return value === true ? name : value || [];
  });
  return [work.name(track), ...values].join(" · ");
}

/** Draws everything that lies over the picture. It reads signals, so an effect keeps it current. */
export function drawOverlay(
  { work, guide, pointer, prompt, showAnswer }: Editor,
  context: CanvasRenderingContext2D,
): void {
  const { view, job } = work;
  const pen = new Pen(context, view.stage.value);
  const selected = work.selected.value;
  const preview = pointer.preview.value;
  const hovered = pointer.state.value.hovered;

  for (const region of job.scope.ignore_regions) pen.ignored(view.toStage(region));

  for (const { label, boxes } of (showAnswer.value && job.answer) || []) {
    const row = boxes[work.frame];
    if (row) pen.answer(view.toStage(row.slice(0, 4) as Box), `answer: ${work.label({ label }).name}`);
  }

  const shown = work.tracks.value.filter(
    (track) => work.sighting(track) && !work.hidden.value.includes(track.id),
  );
  const faded = !selected ? 1 : work.dimOthers.value ? DIMMED : guide.subject.value ? FADED : 1;
  for (const track of [
    ...shown.filter((other) => other !== selected),
    ...shown.filter((one) => one === selected),
  ]) {
    if (track.id === preview?.track?.id) continue;
    const { box, source } = work.sighting(track)!;
    const noticed = track === selected || track === hovered;
    const look: Look = {
      colour: work.roster.colour(track.id),
      alpha: noticed ? 1 : faded,
      dashed: source === "provisional",
      crossed: isOccluded(track, work.frame),
      bold: track === selected,
    };
    pen.box(view.toStage(box), look);
    if (noticed || (shown.length <= MOST_NAMED && faded === 1)) {
      pen.tag(view.toStage(box), (source === "key" ? "◆ " : "") + caption(work, track), look);
    }
    if (track === selected && work.editable(track) && !work.playhead.playing.value)
      pen.handles(view.toStage(box), look);
  }

  const proposal = proposalIn(work, guide.step.value);
  const proposed = proposal && courseOf(proposal, job.frames)[work.frame];
  if (proposed) {
    const look = { colour: work.roster.colour(proposal.id), dashed: true, bold: true };
    pen.box(view.toStage(proposed.box), look);
    pen.tag(view.toStage(proposed.box), `${work.name(proposal)}?`, look);
  }

  const marker = prompt.value?.marker;
  if (marker) pen.corners(view.toStage(marker), "last seen");

  const at = pointer.position.value;
  if (at && pointer.state.value.cursor === "crosshair" && !work.playhead.playing.value) {
    pen.crosshair(at);
    const { x, y } = view.toSource(at);
    const least = job.scope.least_box;
    if (least && !preview && !hovered && !guide.subject.value)
      pen.corners(view.toStage([x, y, x + least, y + least]), "least size");
  }

  if (preview) {
    const { box, track } = preview;
    const look = { colour: track ? work.roster.colour(track.id) : "#ffffff" };
    const [width, height] = [box[2] - box[0], box[3] - box[1]];
    const small = Math.max(width, height) < job.scope.least_box ? " · too small to count" : "";
    pen.box(view.toStage(box), look);
    pen.tag(view.toStage(box), `${Math.round(width)} × ${Math.round(height)}${small}`, look);
  }
}
