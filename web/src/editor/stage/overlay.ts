import type { Editor } from "../editor";
import { proposalIn } from "../guide/steps/begin";
import { displayPathOf } from "../model/displayPath";
import { isOccluded } from "../model/edits";
import { valuesAt } from "../model/flags";
import type { Box, Track } from "../model/types";
import { pinnedBoxes } from "../people/comments";
import type { Workspace } from "../workspace";
import { type BoxStyle, type NameTag, OverlayPainter } from "./painter";

const FADED = 0.7;
const DIMMED = 0.15;

function caption(work: Workspace, track: Track): string {
  return [work.name(track), ...valuesAt(track, work.label(track), work.frame)].join(" · ");
}

/** Draws everything that lies over the picture. It reads signals, so an effect keeps it current. */
export function drawOverlay(
  { work, guide, pointer, prompt, showAnswer, comments }: Editor,
  context: CanvasRenderingContext2D,
): void {
  const { view, job } = work;
  const painter = new OverlayPainter(context, view.stage.value);
  const selected = work.selected.value;
  const preview = pointer.preview.value;
  const hovered = pointer.state.value.hovered;

  for (const region of job.scope.ignore_regions) painter.ignored(view.toStage(region));

  for (const { label, boxes } of (showAnswer.value && job.answer) || []) {
    const row = boxes[work.frame];
    if (row) painter.answer(view.toStage(row.slice(0, 4) as Box), `answer: ${work.label({ label }).name}`);
  }

  const shown = work.tracks.value.filter(
    (track) => work.displayBox(track) && !work.hidden.value.includes(track.id),
  );
  if (guide.searching.value) {
    painter.dim(
      shown.filter((track) => track !== selected).map((track) => view.toStage(work.displayBox(track)!.box)),
    );
    for (const { box } of work.playhead.playing.value ? [] : work.strays.on(work.frame))
      painter.box(view.toStage(box), { colour: "#ffffff", dashed: true });
  }
  const faded = !selected ? 1 : work.dimOthers.value ? DIMMED : guide.subject.value ? FADED : 1;
  // With a filter or marks, the objects that they leave out are dimmed.
  const chosen = new Set(work.list.marked.value.length ? work.list.marked.value : work.list.listed.value);
  const tags: NameTag[] = [];
  for (const track of [
    ...shown.filter((other) => other !== selected),
    ...shown.filter((one) => one === selected),
  ]) {
    if (track.id === preview?.track?.id) continue;
    const { box, source } = work.displayBox(track)!;
    const highlighted = track === selected || track === hovered;
    const alpha = chosen.has(track) ? faded : DIMMED;
    const boxStyle: BoxStyle = {
      colour: work.trackNumbers.colour(track.id),
      alpha: highlighted ? 1 : alpha,
      dashed: source === "provisional",
      crossed: isOccluded(track, work.frame),
      bold: track === selected,
    };
    painter.box(view.toStage(box), boxStyle);
    if (highlighted || alpha === 1) {
      const name = (source === "key" ? "◆ " : "") + caption(work, track);
      tags.push({
        box: view.toStage(box),
        name,
        number: work.trackNumbers.number(track.id),
        boxStyle,
        highlighted,
      });
    }
    if (track === selected && work.editable(track) && !work.playhead.playing.value)
      painter.handles(view.toStage(box), boxStyle);
  }

  const proposal = proposalIn(work, guide.step.value);
  const proposed = proposal && displayPathOf(proposal, job.frames)[work.frame];
  if (proposed) {
    const boxStyle = { colour: work.trackNumbers.colour(proposal.id), dashed: true, bold: true };
    painter.box(view.toStage(proposed.box), boxStyle);
    painter.tag(view.toStage(proposed.box), `${work.name(proposal)}?`, boxStyle);
  }

  for (const box of pinnedBoxes(comments.here.value, work.frame))
    painter.corners(view.toStage(box), "comment");

  const marker = prompt.value?.marker;
  if (marker) painter.corners(view.toStage(marker.box), marker.text);

  const at = pointer.position.value;
  if (at && pointer.state.value.cursor === "crosshair" && !work.playhead.playing.value) {
    painter.crosshair(at);
    const { x, y } = view.toSource(at);
    const least = job.scope.least_box;
    if (least && !preview && !hovered && !guide.subject.value)
      painter.corners(view.toStage([x, y, x + least, y + least]), "least size");
  }

  if (preview) {
    const { box, track } = preview;
    const boxStyle = { colour: track ? work.trackNumbers.colour(track.id) : "#ffffff" };
    const [width, height] = [box[2] - box[0], box[3] - box[1]];
    const small = Math.max(width, height) < job.scope.least_box ? " · too small to count" : "";
    painter.box(view.toStage(box), boxStyle);
    painter.tag(view.toStage(box), `${Math.round(width)} × ${Math.round(height)}${small}`, boxStyle);
  }
  painter.nameTags(tags);
}
