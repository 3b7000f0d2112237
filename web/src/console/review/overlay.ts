import { shownValue } from "../../editor/model/flags";
import { area, type Point } from "../../editor/model/boxes";
import { colourOf } from "../../editor/model/trackNumbers";
import type { Box } from "../../editor/model/types";
import { pinnedBoxes } from "../../editor/people/comments";
import { type NameTag, OverlayPainter } from "../../editor/stage/painter";
import type { ReviewStore } from "./store";
import type { ShownTrack, Track } from "./types";

const FADED = 0.55;
const HIT_MARGIN = 4; // CSS pixels around a box that still pick it

export function boxOn(track: ShownTrack, frame: number): Box | undefined {
  return track.boxes[frame]?.slice(0, 4) as Box | undefined;
}

function stateOn(timeline: ShownTrack["occluded"] | undefined, frame: number) {
  return timeline?.filter(([since]) => since <= frame).at(-1)?.[1];
}

function caption(store: ReviewStore, track: ShownTrack, frame: number): string {
  const attributes = store.project.labels.find(({ id }) => id === track.label)?.attributes ?? [];
  const values = attributes.flatMap((each) => shownValue(each, stateOn(track.attributes[each.id], frame)));
  return (track.keys.includes(frame) ? "◆ " : "") + [store.name(track), ...values].join(" · ");
}

/** Draws everything that lies over the picture. It reads signals, so an effect keeps it current. */
export function drawOverlay(store: ReviewStore, context: CanvasRenderingContext2D): void {
  const { view, videoPlayer } = store;
  const painter = new OverlayPainter(context, view.stage.value);
  const frame = videoPlayer.clip.value?.player.frame.value;
  if (frame === undefined) return;
  for (const region of store.video.ignore_regions) painter.ignored(view.toStage(region));

  const [selected, doubt] = [store.selected.value, store.queue.current.value];
  const highlighted = ({ id }: Track) => id === selected || (doubt?.track === selected && id === doubt.other);
  const shown = store.tracks.value.filter((track) => track.boxes[frame]);
  const faded = shown.some(highlighted) && !store.joining.value ? FADED : 1;
  const tags: NameTag[] = [];
  for (const track of shown.sort((a, b) => Number(highlighted(a)) - Number(highlighted(b)))) {
    const bold = highlighted(track);
    const boxStyle = {
      colour: colourOf(track.id),
      alpha: bold ? 1 : faded,
      bold,
      crossed: !!stateOn(track.occluded, frame),
    };
    const box = view.toStage(boxOn(track, frame)!);
    painter.box(box, boxStyle);
    tags.push({ box, name: caption(store, track, frame), number: track.id, boxStyle, highlighted: bold });
  }
  painter.nameTags(tags);

  for (const box of pinnedBoxes(store.comments.value, videoPlayer.frame.value))
    painter.corners(view.toStage(box), "comment");

  const compared = store.compared.value;
  for (const track of compared?.tracks ?? []) {
    const box = boxOn(track, videoPlayer.frame.value - compared!.first);
    if (box) painter.box(view.toStage(box), { colour: "#ffffff", dashed: true });
  }
}

/** The smallest box under a point of the stage, so that one inside another can be picked. */
export function trackAt({ view, videoPlayer, tracks }: ReviewStore, { x, y }: Point): Track | undefined {
  const frame = videoPlayer.clip.value?.player.frame.value ?? -1;
  const under = tracks.value.filter((track) => {
    const box = boxOn(track, frame);
    if (!box) return false;
    const [left, top, right, bottom] = view.toStage(box);
    return (
      x >= left - HIT_MARGIN && x <= right + HIT_MARGIN && y >= top - HIT_MARGIN && y <= bottom + HIT_MARGIN
    );
  });
  return under.sort((a, b) => area(boxOn(a, frame)!) - area(boxOn(b, frame)!))[0];
}
