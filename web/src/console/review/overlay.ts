import { area, type Point } from "../../editor/model/boxes";
import { colourOf } from "../../editor/model/roster";
import type { Box } from "../../editor/model/types";
import { MOST_NAMED, Pen } from "../../editor/stage/pen";
import type { Desk } from "./desk";
import type { ShownTrack, Track } from "./types";

const FADED = 0.55;
const REACH = 4; // CSS pixels around a box that still pick it

export function boxOn(track: ShownTrack, frame: number): Box | undefined {
  return track.boxes[frame]?.slice(0, 4) as Box | undefined;
}

function stateOn(timeline: ShownTrack["occluded"] | undefined, frame: number) {
  return timeline?.filter(([since]) => since <= frame).at(-1)?.[1];
}

function caption(desk: Desk, track: ShownTrack, frame: number): string {
  const attributes = desk.project.labels.find(({ id }) => id === track.label)?.attributes ?? [];
  const values = attributes.flatMap(({ id, name }) => {
    const value = stateOn(track.attributes[id], frame);
    return value === true ? name : value || [];
  });
  return (track.keys.includes(frame) ? "◆ " : "") + [desk.name(track), ...values].join(" · ");
}

/** Draws everything that lies over the picture. It reads signals, so an effect keeps it current. */
export function drawOverlay(desk: Desk, context: CanvasRenderingContext2D): void {
  const { view, projector } = desk;
  const pen = new Pen(context, view.stage.value);
  const frame = projector.clip.value?.player.frame.value;
  if (frame === undefined) return;
  for (const region of desk.video.ignore_regions) pen.ignored(view.toStage(region));

  const [selected, doubt] = [desk.selected.value, desk.queue.current.value];
  const noticed = ({ id }: Track) => id === selected || (doubt?.track === selected && id === doubt.other);
  const shown = desk.tracks.value.filter((track) => track.boxes[frame]);
  const faded = shown.some(noticed) && !desk.joining.value ? FADED : 1;
  for (const track of shown.sort((a, b) => Number(noticed(a)) - Number(noticed(b)))) {
    const bold = noticed(track);
    const look = {
      colour: colourOf(track.id),
      alpha: bold ? 1 : faded,
      bold,
      crossed: !!stateOn(track.occluded, frame),
    };
    const box = view.toStage(boxOn(track, frame)!);
    pen.box(box, look);
    if (bold || shown.length <= MOST_NAMED) pen.tag(box, caption(desk, track, frame), look);
  }

  const compared = desk.compared.value;
  for (const track of compared?.tracks ?? []) {
    const box = boxOn(track, projector.frame.value - compared!.first);
    if (box) pen.box(view.toStage(box), { colour: "#ffffff", dashed: true });
  }
}

/** The smallest box under a point of the stage, so that one inside another can be picked. */
export function trackAt({ view, projector, tracks }: Desk, { x, y }: Point): Track | undefined {
  const frame = projector.clip.value?.player.frame.value ?? -1;
  const under = tracks.value.filter((track) => {
    const box = boxOn(track, frame);
    if (!box) return false;
    const [left, top, right, bottom] = view.toStage(box);
    return x >= left - REACH && x <= right + REACH && y >= top - REACH && y <= bottom + REACH;
  });
  return under.sort((a, b) => area(boxOn(a, frame)!) - area(boxOn(b, frame)!))[0];
}
