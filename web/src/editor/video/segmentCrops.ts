import type { Api } from "../../api/client";
import type { EarlierObject, Job } from "../model/types";
import { type Crop, cropOf } from "./crops";
import { FrameReader } from "./frameReader";

/** Pictures of objects in other segments of the job's video. One segment's video is open at a time. */
export class SegmentCrops {
  private open: { segment: string; reader: FrameReader } | undefined;
  private queue: Promise<unknown> = Promise.resolve();
  private closed = false;

  constructor(
    private api: Api,
    private job: Job,
  ) {}

  /** An earlier object's crop, or undefined if `close` was called first. */
  of(object: EarlierObject): Promise<Crop | undefined> {
    const crop = this.queue.then(() => (this.closed ? undefined : this.read(object)));
    this.queue = crop.catch(() => {});
    return crop;
  }

  close(): void {
    this.closed = true;
    void this.queue.then(() => this.open?.reader.close());
  }

  private async read({ segment_id: segment, frame, box }: EarlierObject): Promise<Crop> {
    if (!this.open || this.open.segment !== segment) {
      const video = await this.api.blob(`/api/segments/${encodeURIComponent(segment)}/media`);
      const reader = await FrameReader.open(URL.createObjectURL(video), this.job.rate);
      this.open?.reader.close();
      this.open = { segment, reader };
    }
    const { reader } = this.open;
    const picture = new ImageData(reader.size.width, reader.size.height);
    await reader.readFrame(frame, picture);
    return cropOf(picture, box, this.job);
  }
}
