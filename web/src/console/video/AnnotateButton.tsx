import { body, type Schemas } from "../../api/client";
import { AsyncButton } from "../forms";
import { api } from "../session";

const PAGE = 100;

type Video = Pick<Schemas["VideoView"], "id" | "segments" | "finished_segments" | "excluded_segments">;

export const isUnfinished = (video: Video) =>
  video.finished_segments + video.excluded_segments < video.segments;

const isFree = ({ state, excluded, jobs, assignee }: Schemas["SegmentView"]) =>
  state !== "finished" &&
  !excluded &&
  !assignee &&
  jobs.every((job) => job.kind === "own" || job.state !== "leased");

async function openNext(video: Video): Promise<void> {
  const own = (await body(api.GET("/api/assigned"))).find(({ video_id }) => video_id === video.id);
  if (own) return location.assign(`/work#segment=${own.next_segment_id}`);
  for (let first = 0; first < video.segments; first += PAGE) {
    const params = { path: { video_id: video.id }, query: { first, limit: PAGE } };
    const segment = (await body(api.GET("/api/videos/{video_id}/segments", { params }))).find(isFree);
    if (segment) return location.assign(`/work#segment=${segment.id}`);
  }
  throw new Error("All that is left is assigned to others, or in their hands.");
}

/** A button that opens your next assigned segment, or else the first unfinished one that is nobody's. */
export function AnnotateButton({ video, variant }: { video: Video; variant?: string }) {
  return isUnfinished(video) ? (
    <AsyncButton variant={variant} onClick={() => openNext(video)}>
      Annotate
    </AsyncButton>
  ) : null;
}
