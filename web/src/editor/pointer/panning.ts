import type { Pointer, PointerState, PointerContext } from "./state";

export function panning(context: PointerContext, start: Pointer): PointerState {
  const { view } = context.work;
  const held = view.toSource(start);
  const state: PointerState = {
    cursor: "grabbing",
    move(pointer) {
      view.pin(held, pointer);
      return state;
    },
    up(pointer) {
      view.pin(held, pointer);
      return context.idle(pointer);
    },
  };
  return state;
}
