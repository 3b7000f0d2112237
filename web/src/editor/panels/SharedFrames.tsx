import { useComputed } from "@preact/signals";
import { contains } from "../model/spans";
import type { Workspace } from "../workspace";

/**
 * Says when the frame is shared with another segment. The line is always there, so that the video does not
 * jump.
 */
export function SharedFrames({ work }: { work: Workspace }) {
  const meaning = useComputed(
    () => work.shared.value.find((span) => contains(span, work.frame))?.meaning,
  ).value;
  if (!work.shared.value.length) return null;
  return (
    <p class="shared-frames" title={meaning}>
      {meaning}
    </p>
  );
}
