import { effect, untracked, useComputed } from "@preact/signals";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { Point } from "../../editor/model/boxes";
import { fitToStage, placePicture, zoomByWheel } from "../../editor/stage/layout";
import "../../editor/stage/stage.css";
import type { ReviewStore } from "./store";
import { segmentAt } from "./outline";
import { boxOn, drawOverlay, trackAt } from "./overlay";
import { Question } from "./Question";

const DRAG_THRESHOLD = 4; // CSS pixels

/**
 * Draws the video and its boxes in one task, outside Preact, so that they show the same frame. Returns the
 * cleanup function.
 */
function mount(store: ReviewStore, stage: HTMLElement, overlay: HTMLCanvasElement): () => void {
  const { view, videoPlayer } = store;
  const context = overlay.getContext("2d")!;
  const disposers = [
    fitToStage(view, stage),
    effect(() => {
      const canvas = videoPlayer.clip.value?.player.canvas;
      if (!canvas) return;
      stage.prepend(canvas);
      placePicture(view, canvas, store.video);
      return () => canvas.remove();
    }),
    effect(() => drawOverlay(store, context)),
    effect(() => {
      const [clip, frame] = [videoPlayer.clip.value, videoPlayer.frame.value];
      stage.dataset.frame = String(frame);
      stage.ariaBusy = String(!clip || frame !== videoPlayer.destination.value);
      untracked(() => {
        const box = clip && store.track.value && boxOn(store.track.value, frame - clip.first);
        if (box) view.reveal(box);
      });
    }),
  ];
  return () => disposers.forEach((dispose) => dispose());
}

export function Stage({ store }: { store: ReviewStore }) {
  const stage = useRef<HTMLDivElement>(null);
  const overlay = useRef<HTMLCanvasElement>(null);
  const press = useRef<{ at: Point; held: Point; dragged: boolean }>(undefined);
  useLayoutEffect(() => mount(store, stage.current!, overlay.current!), [store]);
  const at = ({ offsetX, offsetY }: MouseEvent) => ({ x: offsetX, y: offsetY });

  function move(event: PointerEvent) {
    const [point, pressed] = [at(event), press.current];
    stage.current!.style.cursor = trackAt(store, point) ? "pointer" : "";
    if (!pressed || !event.buttons) return;
    pressed.dragged ||= Math.hypot(point.x - pressed.at.x, point.y - pressed.at.y) >= DRAG_THRESHOLD;
    if (pressed.dragged) store.view.pin(pressed.held, point);
  }

  return (
    <div class="viewport">
      <div
        ref={stage}
        class="stage"
        role="application"
        aria-label="Video with its stitched tracks"
        tabIndex={0}
        onPointerDown={(event) =>
          (press.current = { at: at(event), held: store.view.toSource(at(event)), dragged: false })
        }
        onPointerMove={move}
        onClick={(event) => press.current?.dragged || store.pick(trackAt(store, at(event)))}
        onWheel={(event) => zoomByWheel(store.view, event, at(event))}
      >
        <canvas ref={overlay} class="overlay" />
      </div>
      <Question store={store} />
      <Notices store={store} />
    </div>
  );
}

function Notices({ store }: { store: ReviewStore }) {
  const stitched = store.videoPlayer.clip.value?.stitched.value;
  const joining = store.joining.value;
  const number = useComputed(() => segmentAt(store.outline.value, store.videoPlayer.frame.value)).value;
  const isExcluded = store.outline.value.excluded.includes(number);
  return (
    <div class="notices" role="status">
      {joining && (
        <p>
          Find the rest of {store.name(joining)}, and click it. <kbd>Esc</kbd> cancels.
        </p>
      )}
      {store.compared.value && <p>White dashes: the boxes as they were submitted.</p>}
      {stitched?.stitching && <p>Changes here have yet to be stitched.</p>}
      {isExcluded ? (
        <p>This segment is excluded. Its frames are a gap in exports.</p>
      ) : store.outline.value.partial.includes(number) ? (
        <p>An import covers only some of this segment’s frames. The others are unknown.</p>
      ) : (
        stitched && !stitched.version && !stitched.stitching && <p>This segment is not finished.</p>
      )}
      {store.problem.value && (
        <p class="problem" role="alert">
          {store.problem}
        </p>
      )}
    </div>
  );
}
