import { clipped, moved, resized } from "../model/boxes";
import type { Hit } from "./hit";
import { cursorFor, isBody, type Pointer, type PointerState, type PointerContext } from "./state";

/** Moves or resizes the box as it was when it was pressed, whatever path arrives meanwhile. */
export function dragging(context: PointerContext, start: Pointer, { track, box, handle }: Hit): PointerState {
  const { work, preview } = context;
  const from = work.view.toSource(start);
  let latest = box;
  const state: PointerState = {
    cursor: cursorFor(handle),
    move(pointer) {
      const to = work.view.toSource(pointer);
      const by = { x: to.x - from.x, y: to.y - from.y };
      latest =
        clipped(isBody(handle) ? moved(box, by, work.job) : resized(box, handle, by), work.job) ?? latest;
      preview.value = { box: latest, track };
      return state;
    },
    up(pointer) {
      state.move!(pointer);
      preview.value = null;
      const current = work.track(track.id);
      if (current) context.placed(current, latest);
      return context.idle(pointer);
    },
  };
  return state;
}
