import type { Workspace } from "../workspace";

const KEY_STEPS: Record<string, number> = { ArrowUp: 44, ArrowDown: -44 }; // CSS pixels

/** The timeline's upper edge, which sets its height. The page's styles keep that within bounds. */
export function Resizer({ work }: { work: Workspace }) {
  const timelineOf = (edge: HTMLElement) => edge.parentElement!.getBoundingClientRect();
  return (
    <div
      class="resizer"
      role="separator"
      tabIndex={0}
      aria-label="Height of the timeline"
      title="Drag to change the timeline's height. T makes it tall."
      onPointerDown={(event) => event.currentTarget.setPointerCapture(event.pointerId)}
      onPointerMove={({ currentTarget: edge, pointerId, clientY }) => {
        if (edge.hasPointerCapture(pointerId))
          work.timelineHeight.value = Math.max(timelineOf(edge).bottom - clientY, 1);
      }}
      onKeyDown={(event) => {
        const step = KEY_STEPS[event.key];
        if (!step) return;
        event.stopPropagation();
        work.timelineHeight.value = timelineOf(event.currentTarget).height + step;
      }}
    />
  );
}
