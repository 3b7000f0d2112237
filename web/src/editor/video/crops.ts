import { signal, type Signal } from "@preact/signals";
import { centre } from "../model/boxes";
import type { Box, Job, KeyFrame } from "../model/types";
import type { FrameCache } from "./frameCache";

export const CROP_SIDE = 160; // pixels
const CROP_SCALE = 1.4; // times the box's longer side
const MAX_CROPS = 100; // 10 MB

/** A square around a key frame's box, and where in it that box lies. */
export interface Crop {
  image: ImageBitmap;
  box: Box;
}

/** A least-recently-used cache of key frame crops, for `KeyFramePreview`. */
export class CropCache {
  private made = new Map<string, Signal<Crop | null>>();

  constructor(
    private frameCache: FrameCache,
    private job: Job,
  ) {}

  /**
   * A key frame's crop, or null until its frame is decoded. It reads a signal, so the caller renders again
   * then.
   */
  of(key: KeyFrame): Crop | null {
    const name = `${key.frame} ${key.box}`;
    const crop = this.made.get(name) ?? signal(null);
    if (!this.made.delete(name)) {
      this.frameCache.withFrame(
        key.frame,
        async (picture) => (crop.value = await cropOf(picture, key.box, this.job)),
      );
    }
    this.made.set(name, crop);
    if (this.made.size > MAX_CROPS) this.made.delete(this.made.keys().next().value!);
    return crop.value;
  }
}

/** Cuts a square of `CROP_SIDE` pixels around `box`, which is in source pixels, out of a decoded frame. */
export async function cropOf(
  picture: ImageData,
  box: Box,
  { width, height, pixel_aspect }: Job,
): Promise<Crop> {
  const longest = Math.min(
    Math.max((box[2] - box[0]) * pixel_aspect, box[3] - box[1]),
    Math.max(width, height),
  );
  const reach = [(CROP_SCALE * longest) / pixel_aspect, CROP_SCALE * longest] as const;
  const middle = centre(box);
  const corner = [middle.x - reach[0] / 2, middle.y - reach[1] / 2] as const;
  const [across, down] = [picture.width / width, picture.height / height];
  const image = await createImageBitmap(
    picture,
    corner[0] * across,
    corner[1] * down,
    Math.ceil(reach[0] * across),
    Math.ceil(reach[1] * down),
    { resizeWidth: CROP_SIDE, resizeHeight: CROP_SIDE, resizeQuality: "medium" },
  );
  return { image, box: box.map((side, i) => ((side - corner[i % 2]!) * CROP_SIDE) / reach[i % 2]!) as Box };
}
