import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { CropView, type Outline, placeIn } from "../../ui/CropView";
import type { Editor } from "../editor";
import { goToCrop, OPEN_PICTURE, VERDICTS } from "../guide/steps/crops";
import { boxBetween, clipped, type Point } from "../model/boxes";
import { isOccluded } from "../model/edits";
import { valuesAt } from "../model/flags";
import { IconButton } from "../panels/buttons";
import { redraw, takeOver } from "./mending";
import { candidateOn, doublesOn } from "./neighbours";
import type { Tile } from "./tiles";

const LEAST_DRAG = 4; // CSS pixels each way: less is a click

interface Props {
  editor: Editor;
  tile: Tile;
  side: number;
  /** The caption says whose crop it is. */
  named: boolean;
  marked: boolean;
  changed: boolean;
  waiting: boolean;
}

function outlinesOf({ work }: Editor, tile: Tile): Outline[] {
  const { track, shown } = tile;
  const doubles = doublesOn(work, tile).map(({ track, box }) => ({
    box,
    colour: "#c9ceda",
    name: work.name(track),
  }));
  const colour = work.trackNumbers.colour(track.id);
  return shown ? [...doubles, { box: shown.box, colour, dashed: shown.source === "provisional" }] : doubles;
}

/** One crop. A drag on it draws the box afresh, and a click marks it. */
export function TileView({ editor, tile, side, named, marked, changed, waiting }: Props) {
  const { work, pictures } = editor;
  const { track, frame, shown, region } = tile;
  const [drag, setDrag] = useState<[Point, Point] | null>(null);
  const start = useRef<Point | null>(null);
  const figure = useRef<HTMLElement>(null);
  useLayoutEffect(() => void (marked && figure.current!.scrollIntoView({ block: "nearest" })), [marked]);

  const pointAt = ({ clientX, clientY }: PointerEvent): Point => {
    const { left, top } = figure.current!.getBoundingClientRect();
    return {
      x: region[0] + ((clientX - left) / side) * (region[2] - region[0]),
      y: region[1] + ((clientY - top) / side) * (region[3] - region[1]),
    };
  };
  const endDrag = () => setDrag((start.current = null));
  const release = (event: PointerEvent) => {
    if (!start.current) return;
    const box = clipped(boxBetween(start.current, pointAt(event)), work.job);
    endDrag();
    const least = (LEAST_DRAG / side) * (region[3] - region[1]);
    if (box && Math.min(box[2] - box[0], box[3] - box[1]) >= least) work.edit(() => redraw(work, tile, box));
    else goToCrop(work, frame, true, track);
  };

  const outlines = outlinesOf(editor, tile);
  const candidate = candidateOn(work, tile);
  const values = valuesAt(track, work.label(track), frame).concat(isOccluded(track, frame) ? "occluded" : []);
  const state = shown ? shown.source : "empty";
  const pending = waiting && (!shown || shown.source === "provisional");
  return (
    <figure
      ref={figure}
      class={["tile", state, pending && "pending", changed && !pending && "changed"]
        .filter(Boolean)
        .join(" ")}
      aria-label={`Frame ${frame}`}
      aria-current={marked}
      data-of={track.id}
      data-frame={frame}
      data-box={shown?.box.join()}
    >
      <div
        class="drawing-area"
        onPointerDown={(event) => {
          if (event.button || (event.target as Element).closest("button")) return;
          event.currentTarget.setPointerCapture(event.pointerId);
          start.current = pointAt(event);
        }}
        onPointerMove={(event) => start.current && setDrag([start.current, pointAt(event)])}
        onPointerUp={release}
        onPointerCancel={endDrag}
        onDblClick={() => goToCrop(work, frame, false, track)}
      >
        <CropView
          picture={pictures.get(tile)}
          {...{ region, side }}
          outlines={drag ? [{ box: boxBetween(...drag), colour: "#ffffff" }] : outlines}
        >
          {candidate && !drag && (
            <div class="candidate" data-box={candidate.box.join()}>
              <div style={placeIn(region, candidate.box)} />
              <button
                title={`${work.name(track)} takes over the boxes of ${work.name(candidate.track)}`}
                onClick={() => work.edit(() => takeOver(work, tile, candidate.track))}
              >
                It is the dashed one
              </button>
            </div>
          )}
        </CropView>
      </div>
      <figcaption>
        <span class="about">
          {[
            state === "key" ? `◆ ${frame}` : frame,
            named && work.name(track),
            ...(shown ? values : ["no box"]),
          ]
            .filter((part) => part !== false)
            .join(" · ")}
        </span>
        {changed && !pending && <b>new</b>}
        <span class="verdicts">
          {shown &&
            VERDICTS.map(({ label, icon, mend }) => (
              <IconButton name={label} icon={icon} onClick={() => work.edit(() => mend(work, tile))} />
            ))}
          <IconButton
            name={OPEN_PICTURE.label}
            icon={OPEN_PICTURE.icon}
            onClick={() => goToCrop(work, frame, false, track)}
          />
        </span>
      </figcaption>
    </figure>
  );
}
