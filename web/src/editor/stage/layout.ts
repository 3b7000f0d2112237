import type { Point, Size } from "../model/boxes";
import type { View } from "./view";

const WHEEL_DOUBLES = 400; // pixels of scrolling that double the zoom

/** Keeps `view.stage` at the element's size, until the returned function is called. */
export function fitToStage(view: View, stage: HTMLElement): () => void {
  const measure = () =>
    (view.stage.value = { width: stage.clientWidth || 1, height: stage.clientHeight || 1 });
  const observer = new ResizeObserver(measure);
  observer.observe(stage);
  measure();
  return () => observer.disconnect();
}

/** Stretches a player's canvas over the source frame. It reads signals, so call it in an effect. */
export function placePicture(view: View, canvas: HTMLCanvasElement, { width, height }: Size): void {
  const [left, top, right, bottom] = view.toStage([0, 0, width, height]);
  canvas.style.transform = `translate(${left}px, ${top}px) scale(${(right - left) / canvas.width}, ${(bottom - top) / canvas.height})`;
}

export function zoomByWheel(view: View, event: WheelEvent, at: Point): void {
  event.preventDefault();
  view.zoomBy(2 ** (-event.deltaY / WHEEL_DOUBLES), at);
}
