import { body, type Schemas } from "../../api/client";
import { Act } from "../forms";
import { api } from "../session";

const PAGE = 100;

type Video = Pick<Schemas["VideoView"], "id" | "segments" | "finished_segments" | "excluded_segments">;

export const isUnfinished = (video: Video) =>
  video.finished_segments + video.excluded_segments < video.segments;

const isFree = ({ state, excluded, jobs }: Schemas["SegmentView"]) =>
  state !== "finished" && !excluded && jobs.every((job) => job.kind === "own" || job.state !== "leased");

async function openNext(video: Video): Promise<void> {
  for (let first = 0; first < video.segments; first += PAGE) {
    const params = { path: { video_id: video.id }, query: { first, limit: PAGE } };
    const segment = (await body(api.GET("/api/videos/{video_id}/segments", { params }))).find(isFree);
    if (segment) return location.assign(`/work#segment=${segment.id}`);
  }
  throw new Error("Workers have all that is left in hand.");
}

/** Opens the first segment that is not finished, and that no worker has in hand. */
export function Annotate({ video, look }: { video: Video; look?: string }) {
  return isUnfinished(video) ? (
    <Act look={look} onAct={() => openNext(video)}>
      Annotate
    </Act>
  ) : null;
}
