import { boxBetween, clipped } from "../model/boxes";
import { idle } from "./idle";
import type { Pointer, PointerState, Surface } from "./state";

const THINNEST = 3; // CSS pixels: anything thinner was a slip of the hand

export function drawing(surface: Surface, start: Pointer): PointerState {
  const { work, preview } = surface;
  const corner = work.view.toSource(start);
  const boxTo = (pointer: Pointer) => clipped(boxBetween(corner, work.view.toSource(pointer)), work.job);
  const state: PointerState = {
    cursor: "crosshair",
    move(pointer) {
      const box = boxTo(pointer);
      preview.value = box && { box, track: surface.drawsFor() };
      return state;
    },
    up(pointer) {
      preview.value = null;
      const box = boxTo(pointer);
      if (box) {
        const [left, top, right, bottom] = work.view.toStage(box);
        if (Math.min(right - left, bottom - top) >= THINNEST) surface.drawn(box);
      }
      return idle(surface, pointer);
    },
  };
  return state;
}
