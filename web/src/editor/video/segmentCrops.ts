import type { Api } from "../../api/client";
import type { EarlierObject, Job } from "../model/types";
import { type Crop, cropOf } from "./crops";
import { Reel } from "./reel";

/** Pictures of objects in other segments of the job's video. One segment's video is open at a time. */
export class SegmentCrops {
  private open: { segment: string; reel: Reel } | undefined;
  private queue: Promise<unknown> = Promise.resolve();
  private closed = false;

  constructor(
    private api: Api,
    private job: Job,
  ) {}

  /** Undefined if `close` came first. */
  of(object: EarlierObject): Promise<Crop | undefined> {
    const crop = this.queue.then(() => (this.closed ? undefined : this.read(object)));
    this.queue = crop.catch(() => {});
    return crop;
  }

  close(): void {
    this.closed = true;
    void this.queue.then(() => this.open?.reel.close());
  }

  private async read({ segment_id: segment, frame, box }: EarlierObject): Promise<Crop> {
    if (!this.open || this.open.segment !== segment) {
      const video = await this.api.blob(`/api/segments/${encodeURIComponent(segment)}/media`);
      const reel = await Reel.open(URL.createObjectURL(video), this.job.rate);
      this.open?.reel.close();
      this.open = { segment, reel };
    }
    const { reel } = this.open;
    const picture = new ImageData(reel.size.width, reel.size.height);
    await reel.still(frame, picture);
    return cropOf(picture, box, this.job);
  }
}
