import type { ComponentChildren } from "preact";
import { body, type Schemas } from "../../api/client";
import { pluralize } from "../../ui/format";
import { DialogButton, NumberField } from "../forms";
import { Loaded } from "../Loaded";
import { inProject } from "../params";
import { refetch, useApiQuery } from "../queries";
import { api } from "../session";

type Field = (name: string) => string;
type Which = Omit<Schemas["Assign"], "person_id">;

const NOBODY = "nobody";
const MOST_SEGMENTS = 1000; // the server's limit for one request

interface Props {
  projectId: string;
  button: string;
  title: string;
  which(field: Field): Which | Promise<Which>;
  /** Gets a sentence about the outcome. */
  onDone(text: string): void;
  children?: ComponentChildren;
}

export function AssignButton({ projectId, button, title, which, onDone, children }: Props) {
  async function assign(field: Field) {
    const person_id = field("person") === NOBODY ? null : field("person");
    const request = { ...inProject(projectId), body: { ...(await which(field)), person_id } };
    const done = await body(api.POST("/api/projects/{project_id}/assigned", request));
    onDone(
      `${person_id ? "Assigned" : "Freed"} ${pluralize(done.segments, "unfinished segment")}.` +
        (done.moved_jobs
          ? ` Moved ${pluralize(done.moved_jobs, "job")} in hand, with the saved boxes.`
          : "") +
        (done.unpublished ? ` ${done.unpublished} of them wait until you publish or resume.` : ""),
    );
    refetch("/api/projects/{project_id}/assigned");
    refetch("/api/videos/{video_id}/segments");
  }
  return (
    <DialogButton button={button} title={title} action={button} onSubmit={assign}>
      <PersonSelect projectId={projectId} />
      {children}
      <p class="muted">
        No other worker gets these segments. One that someone else has in hand is taken from them, and its
        saved boxes go along.
      </p>
    </DialogButton>
  );
}

function PersonSelect({ projectId }: { projectId: string }) {
  const people = useApiQuery("/api/projects/{project_id}/people", inProject(projectId));
  return (
    <label>
      To whom?
      <select name="person" required>
        <option value="">Choose…</option>
        {people.data?.map(({ id, name, role }) => (
          <option key={id} value={id}>
            {name} ({role})
          </option>
        ))}
        <option value={NOBODY}>Nobody: free them for anyone</option>
      </select>
      <Loaded from={people}>{() => null}</Loaded>
    </label>
  );
}

type Video = Pick<Schemas["VideoView"], "id" | "project_id" | "name" | "segments">;

/** Assigns a whole video, or a range of its segments. */
export function AssignVideo({ video, onDone }: { video: Video; onDone: Props["onDone"] }) {
  async function which(field: Field): Promise<Which> {
    if (!field("first") && !field("last")) return { video_id: video.id };
    const [first, last] = [Number(field("first") || 1), Number(field("last") || video.segments)];
    if (first > last || last > video.segments)
      throw new Error(`Give a first and a last segment from 1 to ${video.segments}, in that order.`);
    const limit = last - first + 1;
    if (limit > MOST_SEGMENTS) throw new Error(`Assign at most ${MOST_SEGMENTS} segments at once, or all.`);
    const params = { path: { video_id: video.id }, query: { first: first - 1, limit } };
    const segments = await body(api.GET("/api/videos/{video_id}/segments", { params }));
    return { segment_ids: segments.map(({ id }) => id) };
  }
  return (
    <AssignButton
      projectId={video.project_id}
      button="Assign"
      title={`Assign ${video.name}`}
      which={which}
      onDone={onDone}
    >
      <NumberField label="First segment" name="first" min={1} placeholder="1" />
      <NumberField label="Last segment" name="last" min={1} placeholder={String(video.segments)} />
    </AssignButton>
  );
}
