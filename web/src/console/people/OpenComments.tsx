import { CommentThread, pinName } from "../../ui/CommentThread";
import { Section } from "../layout";
import { refetch, useApiQuery } from "../queries";
import { api } from "../session";

/** A section of open comments, each linked to its frame in review. It is left out if there are none. */
export function OpenComments({
  title,
  query,
}: {
  title: string;
  query: { project_id?: string; mine?: true };
}) {
  const params = { query: { ...query, resolved: false } };
  const comments = useApiQuery("/api/comments", { params }, { refetchInterval: 10_000 }).data;
  if (!comments?.length) return null;
  return (
    <Section title={title}>
      <ul class="comment-list">
        {comments.map((comment) => (
          <CommentThread
            key={comment.id}
            api={api}
            comment={comment}
            onChange={() => refetch("/api/comments")}
          >
            <a href={`#/videos/${comment.video_id}/review/${comment.frame}`}>
              {comment.video_name}: {pinName(comment)}
            </a>
            {comment.recipient && <span class="muted"> for {comment.recipient}</span>}
          </CommentThread>
        ))}
      </ul>
    </Section>
  );
}
