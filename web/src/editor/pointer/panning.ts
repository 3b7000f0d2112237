import { idle } from "./idle";
import type { Pointer, PointerState, Surface } from "./state";

export function panning(surface: Surface, start: Pointer): PointerState {
  const { view } = surface.work;
  const held = view.toSource(start);
  const state: PointerState = {
    cursor: "grabbing",
    move(pointer) {
      view.pin(held, pointer);
      return state;
    },
    up(pointer) {
      view.pin(held, pointer);
      return idle(surface, pointer);
    },
  };
  return state;
}
