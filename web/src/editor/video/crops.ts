import { signal, type Signal } from "@preact/signals";
import { centre } from "../model/boxes";
import type { Job, KeyFrame } from "../model/types";
import type { Stills } from "./stills";

export const CROP_SIDE = 160; // pixels
const SURROUNDINGS = 1.4; // times the box's longer side
const MOST_CROPS = 200; // 20 MB

/** Small pictures of key frames, for the spacetime tooltip. */
export class Crops {
  private made = new Map<string, Signal<OffscreenCanvas | null>>();

  constructor(
    private stills: Stills,
    private job: Job,
  ) {}

  /** Null until its frame has been decoded. */
  of(key: KeyFrame): OffscreenCanvas | null {
    const name = `${key.frame} ${key.box}`;
    const crop = this.made.get(name) ?? signal(null);
    if (!this.made.delete(name)) {
      this.stills.borrow(key.frame, (picture) => (crop.value = this.cut(picture, key)));
    }
    this.made.set(name, crop);
    if (this.made.size > MOST_CROPS) this.made.delete(this.made.keys().next().value!);
    return crop.value;
  }

  private cut(picture: ImageBitmap, { box }: KeyFrame): OffscreenCanvas {
    const { width, height, pixel_aspect } = this.job;
    const [across, down] = [box[2] - box[0], box[3] - box[1]];
    const scale = CROP_SIDE / (SURROUNDINGS * Math.max(across * pixel_aspect, down));
    const middle = centre(box);
    const crop = new OffscreenCanvas(CROP_SIDE, CROP_SIDE);
    const context = crop.getContext("2d", { alpha: false })!;
    context.setTransform(scale * pixel_aspect, 0, 0, scale, CROP_SIDE / 2, CROP_SIDE / 2);
    context.translate(-middle.x, -middle.y);
    context.drawImage(picture, 0, 0, width, height);
    context.rect(box[0], box[1], across, down);
    context.resetTransform();
    context.strokeStyle = "#fff";
    context.stroke();
    // Drawing is recorded and holds on to the whole frame until something reads the result.
    context.getImageData(0, 0, 1, 1);
    return crop;
  }
}
