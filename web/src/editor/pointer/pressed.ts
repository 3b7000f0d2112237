import { dragging } from "./dragging";
import { drawing } from "./drawing";
import type { Hit } from "./hit";
import { cursorFor, type Pointer, type PointerState, type PointerContext } from "./state";

const DRAG_THRESHOLD = 3; // CSS pixels that the pointer may move during a click

/** The button is down, but it is not yet known whether this is a click or a drag. */
export function pressed(
  context: PointerContext,
  start: Pointer,
  hit: Hit | undefined,
  grabbed: boolean,
): PointerState {
  const { work } = context;
  const state: PointerState = {
    cursor: hit && grabbed ? cursorFor(hit.handle) : "crosshair",
    move(pointer) {
      if (Math.hypot(pointer.x - start.x, pointer.y - start.y) < DRAG_THRESHOLD || work.readOnly.value)
        return state;
      return (hit && grabbed ? dragging(context, start, hit) : drawing(context, start)).move!(pointer);
    },
    up(pointer) {
      // With the draw tool a box can also be made by two clicks, as in CVAT.
      if (work.tool.value === "draw") return drawing(context, start);
      context.clicked(hit?.track);
      return context.idle(pointer);
    },
  };
  return state;
}
