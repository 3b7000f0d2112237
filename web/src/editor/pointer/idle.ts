import { type Hit, hitAt } from "./hit";
import { panning } from "./panning";
import { pressed } from "./pressed";
import { cursorFor, type Pointer, type PointerState, type Surface } from "./state";

/** In the guided flow only the selected box can be dragged, so a new box can start on top of another. */
function grabs({ work }: Surface, hit: Hit | undefined, pointer: Pointer): hit is Hit {
  if (!hit || work.tool.value || pointer.shift || !work.editable(hit.track)) return false;
  return hit.track === work.selected.value || !work.guided.value;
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
