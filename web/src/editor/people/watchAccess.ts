import { effect } from "@preact/signals";
import type { Editor } from "../editor";

/**
 * Reloads the page of a worker who has lost access, which then says why. The request for their comments
 * finds that out, so it is repeated as soon as anything else is refused.
 */
export function watchAccess({ comments, lifecycle, saver, work }: Editor): void {
  effect(() => {
    if (saver.refusal.value || work.remark.value || work.paths.stalled.value) comments.refresh();
  });
  effect(() => {
    if (!comments.refused.value || !["leased", "waiting"].includes(lifecycle.phase.value)) return;
    lifecycle.letGo();
    location.reload();
  });
}
