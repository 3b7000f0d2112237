import { useComputed } from "@preact/signals";
import { holds } from "../model/spans";
import type { Workspace } from "../workspace";

/** The line keeps its room on every frame, so that the picture does not jump during playback. */
export function SharedFrames({ work }: { work: Workspace }) {
  const meaning = useComputed(() => work.shared.value.find((span) => holds(span, work.frame))?.meaning).value;
  if (!work.shared.value.length) return null;
  return (
    <p class="shared-frames" title={meaning}>
      {meaning}
    </p>
  );
}
