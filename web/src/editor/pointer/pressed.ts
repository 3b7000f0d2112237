import { dragging } from "./dragging";
import { drawing } from "./drawing";
import type { Hit } from "./hit";
import { idle } from "./idle";
import { cursorFor, type Pointer, type PointerState, type Surface } from "./state";

const SLACK = 3; // CSS pixels that a hand may slip during a click

/** The button is down, but it is not yet known whether this is a click or a drag. */
export function pressed(
  surface: Surface,
  start: Pointer,
  hit: Hit | undefined,
  grabbed: boolean,
): PointerState {
  const { work } = surface;
  const state: PointerState = {
    cursor: hit && grabbed ? cursorFor(hit.handle) : "crosshair",
    move(pointer) {
      if (Math.hypot(pointer.x - start.x, pointer.y - start.y) < SLACK || work.frozen.value) return state;
      return (hit && grabbed ? dragging(surface, start, hit) : drawing(surface, start)).move!(pointer);
    },
    up(pointer) {
      // With the draw tool a box can also be made by two clicks, as in CVAT.
      if (work.tool.value === "draw") return drawing(surface, start);
      surface.clicked(hit?.track);
      return idle(surface, pointer);
    },
  };
  return state;
}
