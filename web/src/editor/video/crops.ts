import { signal, type Signal } from "@preact/signals";
import { centre } from "../model/boxes";
import type { Box, Job, KeyFrame } from "../model/types";
import type { Stills } from "./stills";

export const CROP_SIDE = 160; // pixels
const SURROUNDINGS = 1.4; // times the box's longer side
const MOST_CROPS = 100; // 10 MB

/** A square around a key frame's box, and where in it that box lies. */
export interface Crop {
  image: ImageBitmap;
  box: Box;
}

/** Small pictures of key frames, for the spacetime tooltip. */
export class Crops {
  private made = new Map<string, Signal<Crop | null>>();

  constructor(
    private stills: Stills,
    private job: Job,
  ) {}

  /** Null until its frame has been decoded. */
  of(key: KeyFrame): Crop | null {
    const name = `${key.frame} ${key.box}`;
    const crop = this.made.get(name) ?? signal(null);
    if (!this.made.delete(name)) {
      this.stills.borrow(
        key.frame,
        async (picture) => (crop.value = await cropOf(picture, key.box, this.job)),
      );
    }
    this.made.set(name, crop);
    if (this.made.size > MOST_CROPS) this.made.delete(this.made.keys().next().value!);
    return crop.value;
  }
}

export async function cropOf(
  picture: ImageData,
  box: Box,
  { width, height, pixel_aspect }: Job,
): Promise<Crop> {
  const longest = Math.min(
    Math.max((box[2] - box[0]) * pixel_aspect, box[3] - box[1]),
    Math.max(width, height),
  );
  const reach = [(SURROUNDINGS * longest) / pixel_aspect, SURROUNDINGS * longest] as const;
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
