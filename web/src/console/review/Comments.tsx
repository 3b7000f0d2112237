import { useComputed } from "@preact/signals";
import { CommentThread, pinName } from "../../ui/CommentThread";
import { DialogButton } from "../forms";
import { inSegment } from "../params";
import { api } from "../session";
import { segmentsOn } from "./outline";
import { boxOn } from "./overlay";
import type { ReviewStore } from "./store";

/** The video's comments, below a button that pins a new one to the selected box or to the frame. */
export function Comments({ store }: { store: ReviewStore }) {
  const reload = () => store.loadComments().catch(store.fail);
  return (
    <section class="comment-panel" aria-label="Comments">
      <div onClick={() => store.videoPlayer.pause()}>
        <NewComment store={store} onAdded={reload} />
      </div>
      <ul class="comment-list">
        {store.comments.value.map((comment) => (
          <CommentThread key={comment.id} api={api} comment={comment} onChange={reload}>
            <button class="pin" onClick={() => store.videoPlayer.seek(comment.frame)}>
              {pinName(comment)}
            </button>
            {!comment.recipient_role && <span class="muted"> on nobody’s work</span>}
          </CommentThread>
        ))}
      </ul>
    </section>
  );
}

function selectedBox({ track, videoPlayer }: ReviewStore) {
  const clip = videoPlayer.clip.value;
  return clip && track.value && boxOn(track.value, videoPlayer.frame.value - clip.first);
}

function NewComment({ store, onAdded }: { store: ReviewStore; onAdded(): Promise<unknown> }) {
  const subject = useComputed(() =>
    selectedBox(store) ? store.name(store.track.value!) : "this frame",
  ).value;
  async function add(field: (name: string) => string) {
    const box = selectedBox(store) || null;
    await api.POST("/api/segments/{segment_id}/comments", {
      ...inSegment(field("segment")),
      body: { frame: store.videoPlayer.frame.value, box, text: field("text") },
    });
    await onAdded();
  }
  return (
    <DialogButton
      button={`Comment on ${subject}`}
      title={`Comment on ${subject}`}
      action="Pin it"
      onSubmit={add}
    >
      <label>
        Your comment
        <textarea name="text" required maxLength={2000} rows={4} />
      </label>
      <SegmentField store={store} />
      <p class="muted">
        Whoever did the segment can read, answer and resolve it, unless they came from a market. To let a
        worker change the boxes, also send the segment back.
      </p>
    </DialogButton>
  );
}

/** Where two segments share the frame, two people may have drawn on it. */
function SegmentField({ store: { outline, videoPlayer } }: { store: ReviewStore }) {
  const { ids, finished } = outline.value;
  const numbers = segmentsOn(outline.value, videoPlayer.frame.value);
  if (numbers.length === 1) return <input type="hidden" name="segment" value={ids[numbers[0]!]} />;
  return (
    <label>
      On the work in
      <select name="segment">
        {numbers
          .toSorted((a, b) => Number(finished[b]) - Number(finished[a]))
          .map((number) => (
            <option value={ids[number]}>Segment {number + 1}</option>
          ))}
      </select>
    </label>
  );
}
