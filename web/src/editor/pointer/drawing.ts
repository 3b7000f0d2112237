import { boxBetween, clipped } from "../model/boxes";
import type { Pointer, PointerState, PointerContext } from "./state";

const MIN_SIDE = 3; // CSS pixels: a thinner box is taken for an accident

export function drawing(context: PointerContext, start: Pointer): PointerState {
  const { work, preview } = context;
  const corner = work.view.toSource(start);
  const boxTo = (pointer: Pointer) => clipped(boxBetween(corner, work.view.toSource(pointer)), work.job);
  const state: PointerState = {
    cursor: "crosshair",
    move(pointer) {
      const box = boxTo(pointer);
      preview.value = box && { box, track: context.drawsFor() };
      return state;
    },
    up(pointer) {
      preview.value = null;
      const box = boxTo(pointer);
      if (box) {
        const [left, top, right, bottom] = work.view.toStage(box);
        if (Math.min(right - left, bottom - top) >= MIN_SIDE) context.drawn(box);
      }
      return context.idle(pointer);
    },
  };
  return state;
}
