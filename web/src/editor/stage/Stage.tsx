import { effect, untracked } from "@preact/signals";
import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { Editor } from "../editor";
import type { Pointer } from "../pointer/state";
import { fitToStage, placePicture, zoomByWheel } from "./layout";
import { Notices } from "./Notices";
import { drawOverlay } from "./overlay";
import { Tooltip } from "./Tooltip";
import "./stage.css";

/**
 * Draws the video and its boxes in one task, outside Preact, which may render later. Returns the cleanup
 * function.
 */
function mount(editor: Editor, stage: HTMLElement, overlay: HTMLCanvasElement): () => void {
  const { work, player, pointer } = editor;
  const context = overlay.getContext("2d")!;
  player.canvas.className = "picture";
  stage.prepend(player.canvas);

  const effects = [
    fitToStage(work.view, stage),
    effect(() => placePicture(work.view, player.canvas, work.job)),
    effect(() => drawOverlay(editor, context)),
    effect(() => void (stage.style.cursor = pointer.state.value.cursor)),
    effect(() => {
      stage.dataset.frame = String(work.frame);
      stage.dataset.destination = String(player.destination.value);
      stage.ariaBusy = String(!work.isStill);
    }),
    // Zoomed in, the view follows the selected object from frame to frame.
    effect(() => {
      void work.frame;
      untracked(() => {
        const box = work.selected.value && work.displayBox(work.selected.value)?.box;
        if (box) work.view.reveal(box);
      });
    }),
  ];
  return () => effects.forEach((dispose) => dispose());
}

/** `children` lie over the video. */
export function Stage({ editor, children }: { editor: Editor; children: ComponentChildren }) {
  const { work, pointer } = editor;
  const stage = useRef<HTMLDivElement>(null);
  const overlay = useRef<HTMLCanvasElement>(null);
  useLayoutEffect(() => mount(editor, stage.current!, overlay.current!), [editor]);

  const read = (event: MouseEvent): Pointer => {
    const { left, top } = stage.current!.getBoundingClientRect();
    const pan = event.button > 0 || event.altKey;
    return { x: event.clientX - left, y: event.clientY - top, pan, shift: event.shiftKey };
  };

  return (
    <div class="viewport">
      <div
        ref={stage}
        class="stage"
        role="application"
        aria-label="Video. Tab selects the next object, and ? lists the keys."
        tabIndex={0}
        onPointerDown={(event) => {
          event.currentTarget.setPointerCapture(event.pointerId);
          pointer.send("down", read(event));
        }}
        onPointerMove={(event) => pointer.send("move", read(event))}
        onPointerUp={(event) => pointer.send("up", read(event))}
        onPointerCancel={() => pointer.cancel()}
        onPointerLeave={() => pointer.leave()}
        onContextMenu={(event) => event.preventDefault()}
        onWheel={(event) => zoomByWheel(work.view, event, read(event))}
      >
        <canvas ref={overlay} class="overlay" />
      </div>
      <Tooltip editor={editor} />
      {children}
      <Notices editor={editor} />
    </div>
  );
}
