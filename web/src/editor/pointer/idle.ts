import { type Hit, hitAt } from "./hit";
import { panning } from "./panning";
import { pressed } from "./pressed";
import { cursorFor, type Pointer, type PointerState, type Surface } from "./state";

/** A drag on a box moves it. While the guide asks about one object, a drag on any other draws that object's box. */
function grabs({ work, drawsFor }: Surface, hit: Hit | undefined, pointer: Pointer): hit is Hit {
  if (!hit || work.tool.value || pointer.shift || !work.editable(hit.track)) return false;
  return hit.track === work.selected.value || !drawsFor();
}

export function idle(surface: Surface, at?: Pointer): PointerState {
  const { work } = surface;
  const hit = at && hitAt(work, at);
  const free = work.frozen.value || work.tool.value === "join" ? "default" : "crosshair";
  return {
    cursor: at && grabs(surface, hit, at) ? cursorFor(hit.handle) : free,
    hovered: hit?.track,
    move: (pointer) => idle(surface, pointer),
    down(pointer) {
      if (pointer.pan) return panning(surface, pointer);
      work.playhead.pause();
      const under = hitAt(work, pointer);
      return pressed(surface, pointer, under, grabs(surface, under, pointer));
    },
  };
}
