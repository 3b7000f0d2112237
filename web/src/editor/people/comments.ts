import { computed, signal } from "@preact/signals";
import { type Api, body, isRefusal, type Schemas } from "../../api/client";
import type { Box, Job } from "../model/types";

export type Comment = Omit<Schemas["WorkerComment"], "box"> & { box: Box | null };

const REFRESH_MS = 20_000;

/** For a worker, the comments on all their work. For a member, those on this segment. */
export class Comments {
  private all = signal<Comment[]>([]);
  readonly here = computed(() =>
    this.all.value.filter(({ job_id }) => job_id === this.job.id).sort((a, b) => a.frame - b.frame),
  );
  readonly openElsewhere = computed(() =>
    this.all.value.filter(({ job_id, resolved }) => job_id !== this.job.id && !resolved),
  );
  /** The server no longer lets this person in. */
  readonly refused = signal(false);

  constructor(
    private api: Api,
    private job: Job,
    private segmentId: string | null,
  ) {}

  start(): void {
    this.refresh();
    setInterval(this.refresh, REFRESH_MS);
  }

  /** If it fails, the next one tries again. */
  readonly refresh = () =>
    void this.load().then(
      (comments) => (this.all.value = comments as Comment[]),
      (error) => (this.refused.value = isRefusal(error)),
    );

  private async load() {
    const { id, place } = this.job;
    if (!place) return body(this.api.GET("/api/work/comments"));
    const params = { query: { segment_id: this.segmentId } };
    const comments = await body(this.api.GET("/api/comments", { params }));
    return comments.map((each) => ({ ...each, job_id: id, frame: each.frame - place.first_frame }));
  }
}

/** The boxes of the open comments on a frame. */
export function pinnedBoxes(comments: Omit<Comment, "job_id">[], frame: number): Box[] {
  return comments.flatMap(({ box, ...each }) => (box && each.frame === frame && !each.resolved ? [box] : []));
}
