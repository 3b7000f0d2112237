import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import "./crops.css";

/** Left, top, right and bottom, in pixels of the source frame. */
type Box = [number, number, number, number];

const LEAST_REGION = 48; // source pixels
const BEYOND = 0.08; // the most of a region's side that lies beyond an edge of the picture, to show the edge

/** A frame, or a part of one, at any resolution. `area` is what it shows. */
export interface Picture {
  image: ImageBitmap | HTMLCanvasElement;
  area: Box;
}

export interface Outline {
  box: Box;
  colour: string;
  name?: string;
  dashed?: boolean;
}

/** What a crop shows. `picture` is undefined until it is decoded. */
export interface CropProps {
  picture: Picture | undefined;
  region: Box;
  outlines: Outline[];
}

/** The region around some boxes that looks square, `reach` times as long as they are together. */
export function regionAround(
  boxes: readonly Box[],
  video: { width: number; height: number; pixel_aspect: number },
  reach = 2,
): Box {
  const [left, top] = [0, 1].map((i) => Math.min(...boxes.map((box) => box[i]!))) as [number, number];
  const [right, bottom] = [2, 3].map((i) => Math.max(...boxes.map((box) => box[i]!))) as [number, number];
  const length = Math.max((right - left) * video.pixel_aspect, bottom - top);
  const most = Math.max(Math.min(video.width * video.pixel_aspect, video.height), length) / (1 - 2 * BEYOND);
  const down = Math.min(Math.max(reach * length, LEAST_REGION), most) / 2;
  const across = down / video.pixel_aspect;
  const inward = (middle: number, half: number, size: number) => {
    const least = Math.min(half * (1 - 2 * BEYOND), size / 2);
    return Math.min(Math.max(middle, least), size - least);
  };
  const [x, y] = [
    inward((left + right) / 2, across, video.width),
    inward((top + bottom) / 2, down, video.height),
  ];
  return [x - across, y - down, x + across, y + down];
}

/** The style that puts an element over `box`, inside a crop of `region`. */
export function placeIn([x0, y0, x1, y1]: Box, [left, top, right, bottom]: Box) {
  const [across, down] = [100 / (x1 - x0), 100 / (y1 - y0)];
  return {
    left: `${(left - x0) * across}%`,
    top: `${(top - y0) * down}%`,
    width: `${(right - left) * across}%`,
    height: `${(bottom - top) * down}%`,
  };
}

/** A square part of a frame, with boxes on it. It fills its parent's width, and is drawn `side` pixels wide. */
export function CropView(props: CropProps & { side: number; children?: ComponentChildren }) {
  const { picture, region, outlines } = props;
  const side = Math.round(props.side * devicePixelRatio);
  const canvas = useRef<HTMLCanvasElement>(null);
  useLayoutEffect(() => {
    const context = canvas.current!.getContext("2d")!;
    context.clearRect(0, 0, side, side);
    if (!picture) return;
    const [across, down] = [side / (region[2] - region[0]), side / (region[3] - region[1])];
    const [left, top, right, bottom] = picture.area;
    const [x, y] = [(left - region[0]) * across, (top - region[1]) * down];
    context.drawImage(picture.image, x, y, (right - left) * across, (bottom - top) * down);
  }, [picture?.image, side, region.join()]);
  return (
    <div class="crop-view" aria-busy={!picture} data-region={region.join()}>
      <canvas ref={canvas} width={side} height={side} />
      {outlines.map(({ box, colour, name, dashed }) => (
        <div class={dashed ? "outline dashed" : "outline"} style={{ ...placeIn(region, box), color: colour }}>
          {name && <span style={{ background: colour }}>{name}</span>}
        </div>
      ))}
      {props.children}
    </div>
  );
}
