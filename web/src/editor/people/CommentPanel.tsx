import { useEffect, useState } from "preact/hooks";
import { type Api, body } from "../../api/client";
import { CommentThread, pinName } from "../../ui/CommentThread";
import { pluralize } from "../../ui/format";
import type { Editor } from "../editor";
import { switchToJob } from "../sync/address";
import type { Comment } from "./comments";

/** The comments on this job, and the way to those on the worker's other jobs. */
export function CommentPanel({ editor: { api, comments, guide, work } }: { editor: Editor }) {
  const [here, elsewhere] = [comments.here.value, comments.openElsewhere.value];
  if (!here.length && !elsewhere.length) return null;
  function show({ frame, box }: Comment) {
    guide.visit(frame);
    if (box) work.view.reveal(box);
  }
  return (
    <section class="comment-panel" aria-label="Comments">
      <ul class="comment-list">
        {here.map((comment) => (
          <CommentThread key={comment.id} api={api} comment={comment} onChange={comments.refresh}>
            <button class="pin" onClick={() => show(comment)}>
              {pinName(comment)}
            </button>
          </CommentThread>
        ))}
      </ul>
      <OpenElsewhere comments={elsewhere} />
    </section>
  );
}

type Pin = Pick<Comment, "job_id" | "frame">;

function OpenElsewhere({ comments }: { comments: Pin[] }) {
  const [first] = comments;
  return first ? (
    <button onClick={() => switchToJob(first.job_id, first.frame)}>
      {pluralize(comments.length, "comment")} on your other work
    </button>
  ) : null;
}

/** The way to a worker's open comments, for a page that has no job. It is left out if they cannot be fetched. */
export function CommentsOnEarlierWork({ api }: { api: Api }) {
  const [open, setOpen] = useState<Pin[]>([]);
  useEffect(() => {
    body(api.GET("/api/work/comments")).then(
      (all) => setOpen(all.filter(({ resolved }) => !resolved)),
      () => {},
    );
  }, []);
  return (
    <p>
      <OpenElsewhere comments={open} />
    </p>
  );
}
