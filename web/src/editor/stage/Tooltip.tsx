import { useComputed } from "@preact/signals";
import { useEffect, useState } from "preact/hooks";
import type { Editor } from "../editor";
import { clamp } from "../model/boxes";
import { CROP_SIDE } from "../video/crops";
import { KeyFramePreview } from "./KeyFramePreview";

const DELAY_MS = 600; // how long the pointer must rest on a box
const GAP = 14;

/** Shows a hovered object's key frames next to its box. The selected object's are in the side panel. */
export function Tooltip({ editor }: { editor: Editor }) {
  const { work, pointer } = editor;
  // A box that moves under a resting pointer gets no tooltip.
  const pointedAt = useComputed(
    () =>
      pointer.position.value && { track: pointer.state.peek().hovered, frame: work.playhead.frame.peek() },
  );
  const hovered = useComputed(() => {
    const track = pointer.state.value.hovered;
    if (pointedAt.value?.frame !== work.frame || pointedAt.value.track !== track) return undefined;
    return work.isStill && track?.id !== work.selected.value?.id ? track : undefined;
  }).value;
  const [rested, setRested] = useState<typeof hovered>(undefined);
  useEffect(() => {
    const timer = setTimeout(() => setRested(hovered), hovered ? DELAY_MS : 0);
    return () => clearTimeout(timer);
  }, [hovered]);

  const box = hovered && hovered === rested && work.displayBox(hovered)?.box;
  if (!box) return null;
  const [left, top, right] = work.view.toStage(box);
  const { width, height } = work.view.stage.value;
  const x = right + GAP + CROP_SIDE < width ? right + GAP : Math.max(left - GAP - CROP_SIDE, 0);
  return (
    <div
      class="tooltip"
      role="tooltip"
      style={{ left: `${x}px`, top: `${clamp(top, 0, height - CROP_SIDE)}px` }}
    >
      <KeyFramePreview editor={editor} track={hovered} />
    </div>
  );
}
