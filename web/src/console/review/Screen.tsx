import { effect, untracked, useComputed } from "@preact/signals";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { Point } from "../../editor/model/boxes";
import { fitToStage, placePicture, zoomByWheel } from "../../editor/stage/mounting";
import "../../editor/stage/stage.css";
import type { Desk } from "./desk";
import { segmentAt } from "./outline";
import { boxOn, drawOverlay, trackAt } from "./overlay";

const LEAST_DRAG = 4; // CSS pixels

/** As in the editor, the picture and its boxes change in one task, outside Preact. */
function mount(desk: Desk, stage: HTMLElement, overlay: HTMLCanvasElement): () => void {
  const { view, projector } = desk;
  const context = overlay.getContext("2d")!;
  const disposers = [
    fitToStage(view, stage),
    effect(() => {
      const canvas = projector.clip.value?.player.canvas;
      if (!canvas) return;
      stage.prepend(canvas);
      placePicture(view, canvas, desk.video);
      return () => canvas.remove();
    }),
    effect(() => drawOverlay(desk, context)),
    effect(() => {
      const [clip, frame] = [projector.clip.value, projector.frame.value];
      stage.dataset.frame = String(frame);
      stage.ariaBusy = String(!clip || frame !== projector.destination.value);
      untracked(() => {
        const box = clip && desk.track.value && boxOn(desk.track.value, frame - clip.first);
        if (box) view.reveal(box);
      });
    }),
  ];
  return () => disposers.forEach((dispose) => dispose());
}

export function Screen({ desk }: { desk: Desk }) {
  const stage = useRef<HTMLDivElement>(null);
  const overlay = useRef<HTMLCanvasElement>(null);
  const press = useRef<{ at: Point; held: Point; dragged: boolean }>(undefined);
  useLayoutEffect(() => mount(desk, stage.current!, overlay.current!), [desk]);
  const at = ({ offsetX, offsetY }: MouseEvent) => ({ x: offsetX, y: offsetY });

  function move(event: PointerEvent) {
    const [point, pressed] = [at(event), press.current];
    stage.current!.style.cursor = trackAt(desk, point) ? "pointer" : "";
    if (!pressed || !event.buttons) return;
    pressed.dragged ||= Math.hypot(point.x - pressed.at.x, point.y - pressed.at.y) >= LEAST_DRAG;
    if (pressed.dragged) desk.view.pin(pressed.held, point);
  }

  return (
    <div class="theatre">
      <div
        ref={stage}
        class="stage"
        role="application"
        aria-label="Video with its stitched tracks"
        tabIndex={0}
        onPointerDown={(event) =>
          (press.current = { at: at(event), held: desk.view.toSource(at(event)), dragged: false })
        }
        onPointerMove={move}
        onClick={(event) => press.current?.dragged || desk.pick(trackAt(desk, at(event)))}
        onWheel={(event) => zoomByWheel(desk.view, event, at(event))}
      >
        <canvas ref={overlay} class="overlay" />
      </div>
      <Notices desk={desk} />
    </div>
  );
}

function Notices({ desk }: { desk: Desk }) {
  const stitched = desk.projector.clip.value?.stitched.value;
  const joining = desk.joining.value;
  const number = useComputed(() => segmentAt(desk.outline.value, desk.projector.frame.value)).value;
  const isExcluded = desk.outline.value.excluded.includes(number);
  return (
    <div class="notices" role="status">
      {joining && (
        <p>
          Find the rest of {desk.name(joining)}, and click it. <kbd>Esc</kbd> cancels.
        </p>
      )}
      {desk.compared.value && <p>White dashes: the boxes as they were submitted.</p>}
      {stitched?.stitching && <p>Changes here have yet to be stitched.</p>}
      {isExcluded ? (
        <p>This segment is excluded. Its frames are a gap in exports.</p>
      ) : desk.outline.value.partial.includes(number) ? (
        <p>An import covers only some of this segment’s frames. The others are unknown.</p>
      ) : (
        stitched && !stitched.version && !stitched.stitching && <p>This segment is not finished.</p>
      )}
      {desk.problem.value && (
        <p class="problem" role="alert">
          {desk.problem}
        </p>
      )}
    </div>
  );
}
