import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { type Api, errorMessage, type Schemas } from "../api/client";
import { Dialog } from "./Dialog";
import { Form } from "./Form";
import { formatDateTime } from "./format";
import "./comments.css";

type Thread = Pick<Schemas["WorkerComment"], "id" | "resolved" | "messages">;

interface Props {
  api: Api;
  comment: Thread;
  onChange(): void;
  /** Where it is pinned, as a link or a button that leads there. */
  children: ComponentChildren;
}

/** A list item with a comment, its answers, and buttons to answer and resolve it. */
export function CommentThread({ api, comment, onChange, children }: Props) {
  const [answering, setAnswering] = useState(false);
  const [problem, setProblem] = useState("");
  const params = { path: { comment_id: comment.id } };
  const close = () => setAnswering(false);

  async function answer(field: (name: string) => string) {
    await api.POST("/api/comments/{comment_id}/replies", { params, body: { text: field("text") } });
    close();
    onChange();
  }
  function toggle() {
    const path = "/api/comments/{comment_id}/resolution";
    (comment.resolved ? api.DELETE(path, { params }) : api.PUT(path, { params })).then(
      () => (setProblem(""), onChange()),
      (error) => setProblem(errorMessage(error)),
    );
  }

  return (
    <li class={comment.resolved ? "comment resolved" : "comment"}>
      <div class="comment-line">
        <span>{children}</span>
        <button onClick={() => setAnswering(true)}>Answer</button>
        <button onClick={toggle}>{comment.resolved ? "Reopen" : "Resolve"}</button>
      </div>
      <Messages comment={comment} />
      {problem && <p class="problem">{problem}</p>}
      {answering && (
        <Dialog title="Answer the comment" onClose={close}>
          <Form action="Send" onCancel={close} onSubmit={answer}>
            <Messages comment={comment} />
            <label>
              Your answer
              <textarea name="text" required maxLength={2000} rows={3} />
            </label>
          </Form>
        </Dialog>
      )}
    </li>
  );
}

function Messages({ comment }: { comment: Thread }) {
  return (
    <>
      {comment.messages.map(({ author, text, created_at }) => (
        <p title={formatDateTime(created_at)}>
          <b>{author ?? "The worker"}:</b> {text}
        </p>
      ))}
    </>
  );
}

export function pinName({ frame, box }: { frame: number; box: unknown }): string {
  return `${box ? "Box, frame" : "Frame"} ${frame}`;
}
