import { computed, signal } from "@preact/signals";
import { centre, clamp, type Point, type Size } from "../model/boxes";
import type { Box } from "../model/types";

const MAX_ZOOM = 32;

/** Maps source pixels to the stage's CSS pixels. At zoom 1 the whole picture just fits. */
export class View {
  readonly stage = signal<Size>({ width: 1, height: 1 });
  readonly zoom = signal(1);
  /** The source point that should lie in the middle of the stage. */
  private focus = signal<Point>({ x: 0, y: 0 });

  readonly scale = computed<Point>(() => {
    const { width, height, pixel_aspect } = this.picture;
    const stage = this.stage.value;
    const y = this.zoom.value * Math.min(stage.width / (width * pixel_aspect), stage.height / height);
    return { x: y * pixel_aspect, y };
  });

  /** Where the picture's top left corner lies. It is centred while it fits, and then covers the stage. */
  readonly origin = computed<Point>(() => {
    const place = (room: number, length: number, focus: number) =>
      length <= room ? (room - length) / 2 : clamp(room / 2 - focus, room - length, 0);
    const [stage, scale, focus] = [this.stage.value, this.scale.value, this.focus.value];
    return {
      x: place(stage.width, this.picture.width * scale.x, focus.x * scale.x),
      y: place(stage.height, this.picture.height * scale.y, focus.y * scale.y),
    };
  });

  constructor(private picture: Size & { pixel_aspect: number }) {}

  get middle(): Point {
    return { x: this.stage.value.width / 2, y: this.stage.value.height / 2 };
  }

  toSource({ x, y }: Point): Point {
    const [origin, scale] = [this.origin.value, this.scale.value];
    return { x: (x - origin.x) / scale.x, y: (y - origin.y) / scale.y };
  }

  toStage([left, top, right, bottom]: Box): Box {
    const [{ x, y }, scale] = [this.origin.value, this.scale.value];
    return [x + left * scale.x, y + top * scale.y, x + right * scale.x, y + bottom * scale.y];
  }

  /** Pans so that the source point `source` lies at the stage point `at`. */
  pin(source: Point, at: Point): void {
    const [middle, scale] = [this.middle, this.scale.value];
    this.focus.value = {
      x: source.x + (middle.x - at.x) / scale.x,
      y: source.y + (middle.y - at.y) / scale.y,
    };
  }

  zoomBy(factor: number, at = this.middle): void {
    const source = this.toSource(at);
    this.zoom.value = clamp(this.zoom.value * factor, 1, MAX_ZOOM);
    this.pin(source, at);
  }

  /** Zooms until the box takes a third of the stage. */
  zoomToBox(box: Box): void {
    const [left, top, right, bottom] = this.toStage(box);
    const { width, height } = this.stage.value;
    this.zoomBy(Math.min(width / (right - left), height / (bottom - top)) / 3);
    this.pin(centre(box), this.middle);
  }

  /**
   * Centres the view on a box, but only if part of it is off the stage, so that the picture mostly stays
   * still.
   */
  reveal(box: Box): void {
    const [left, top, right, bottom] = this.toStage(box);
    const { width, height } = this.stage.value;
    if (left < 0 || top < 0 || right > width || bottom > height) this.pin(centre(box), this.middle);
  }
}
