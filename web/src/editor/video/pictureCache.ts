import { signal } from "@preact/signals";
import type { Picture } from "../../ui/CropView";
import { area, clipped, sharedArea, type Size } from "../model/boxes";
import type { Box } from "../model/types";
import type { FrameCache } from "./frameCache";

const MAX_BYTES = 110e6;
const WHOLE_PIXELS = 1280 * 720; // a whole frame is kept at no more
const PART_SIDE = 420; // pixels: a part of a frame is kept at no more
const SHARP_ENOUGH = 110; // pixels across a region, in a picture that was made smaller
const MARGIN = 0.15; // of a region's side, so that a box can move a little without another decoding

export interface Wanted {
  frame: number;
  region: Box;
}

interface Entry extends Picture {
  image: ImageBitmap;
  frame: number;
  /** Whether it has every pixel that the video has there. */
  exact: boolean;
}

/**
 * The pictures for crops, of which the least recently used are dropped. Frames that `isShared` names are kept
 * whole, since every track has a crop of them. Of any other, only the part that was asked for is kept.
 */
export class PictureCache {
  private entries = new Set<Entry>();
  private added = signal(0);
  private queue: Wanted[] = [];
  private working = false;

  constructor(
    private frameCache: FrameCache,
    private source: Size,
    private isShared: (frame: number) => boolean,
  ) {}

  /** A picture that has the region, if it has been decoded. The caller renders again when another is. */
  get({ frame, region }: Wanted): Picture | undefined {
    void this.added.value;
    const needed = clipped(region, this.source) ?? region;
    const entry = [...this.entries].find(
      (one) =>
        one.frame === frame &&
        sharedArea(one.area, needed) >= 0.999 * area(needed) &&
        (one.exact || this.isSharp(region, one.image.height / (one.area[3] - one.area[1]))),
    );
    if (entry && this.entries.delete(entry)) this.entries.add(entry);
    return entry;
  }

  /** Decodes these in order, instead of any that were wanted before. */
  want(wanted: readonly Wanted[]): void {
    this.queue = [...wanted];
    if (!this.working) void this.work();
  }

  private isSharp(region: Box, scale: number): boolean {
    return (region[3] - region[1]) * scale >= SHARP_ENOUGH;
  }

  private async work(): Promise<void> {
    this.working = true;
    for (let next; (next = this.queue.shift());) {
      const wanted = next;
      if (this.get(wanted)) continue;
      this.add(
        await new Promise((made) =>
          this.frameCache.withFrame(wanted.frame, (picture) => made(this.cut(picture, wanted))),
        ),
      );
    }
    this.working = false;
  }

  private async cut(picture: ImageData, { frame, region }: Wanted): Promise<Entry> {
    const { width, height } = this.source;
    const [across, down] = [picture.width / width, picture.height / height];
    const wholeScale = Math.min(1, Math.sqrt(WHOLE_PIXELS / (picture.width * picture.height)));
    const margin = MARGIN * (region[3] - region[1]);
    const part = clipped(region.map((side, i) => side + (i < 2 ? -margin : margin)) as Box, this.source);
    const whole =
      !part || (this.isShared(frame) && (wholeScale === 1 || this.isSharp(region, wholeScale * down)));
    const [left, top, right, bottom] = whole ? [0, 0, width, height] : part;
    const [x, y] = [Math.floor(left * across), Math.floor(top * down)];
    const [w, h] = [Math.ceil(right * across) - x, Math.ceil(bottom * down) - y];
    const scale = whole ? wholeScale : Math.min(1, PART_SIDE / Math.max(w, h));
    const image = await createImageBitmap(picture, x, y, w, h, {
      resizeWidth: Math.ceil(w * scale),
      resizeHeight: Math.ceil(h * scale),
    });
    return {
      frame,
      image,
      exact: scale === 1,
      area: [x / across, y / down, (x + w) / across, (y + h) / down],
    };
  }

  private add(entry: Entry): void {
    this.entries.add(entry);
    const bytes = ({ image }: Entry) => 4 * image.width * image.height;
    let total = [...this.entries].reduce((sum, one) => sum + bytes(one), 0);
    for (const oldest of this.entries) {
      if (total <= MAX_BYTES) break;
      total -= bytes(oldest);
      this.entries.delete(oldest);
      oldest.image.close();
    }
    this.added.value++;
  }
}
