import { type Hit, hitAt } from "./hit";
import { panning } from "./panning";
import { pressed } from "./pressed";
import { cursorFor, type Pointer, type PointerState, type PointerContext } from "./state";

/**
 * Whether a drag from here would move or resize `hit`, and not draw. While the guide asks about one object, a
 * drag on any other draws that object's box.
 */
function grabs({ work, drawsFor }: PointerContext, hit: Hit | undefined, pointer: Pointer): hit is Hit {
  if (!hit || work.tool.value || pointer.shift || !work.editable(hit.track)) return false;
  return hit.track === work.selected.value || !drawsFor();
}

export function idle(context: PointerContext, at?: Pointer): PointerState {
  const { work } = context;
  const hit = at && hitAt(work, at);
  const free = work.readOnly.value || work.picksObject ? "default" : "crosshair";
  return {
    cursor: at && grabs(context, hit, at) ? cursorFor(hit.handle) : free,
    hovered: hit?.track,
    move: (pointer) => idle(context, pointer),
    down(pointer) {
      if (pointer.pan) return panning(context, pointer);
      work.playhead.pause();
      const under = hitAt(work, pointer);
      return pressed(context, pointer, under, grabs(context, under, pointer));
    },
  };
}
