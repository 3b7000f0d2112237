import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Editor } from "../editor";
import { usedKeys } from "../model/spans";
import type { Track } from "../model/types";
import { type Crop, CROP_SIDE } from "../video/crops";

const MAX_SLIDES = 12; // key frames
const SLIDE_TIME = 450; // ms

/** Draws a crop, and its box in `colour`, on a canvas of `CROP_SIDE` pixels. */
export function drawCrop(
  canvas: HTMLCanvasElement,
  { image, box: [left, top, right, bottom] }: Crop,
  colour: string,
): void {
  const context = Object.assign(canvas.getContext("2d")!, { strokeStyle: colour, lineWidth: 2 });
  context.clearRect(0, 0, CROP_SIDE, CROP_SIDE);
  context.drawImage(image, 0, 0);
  context.strokeRect(left, top, right - left, bottom - top);
}

/** A slide show of an object's key frames: the spacetime tooltip of section 3.4 of the paper. */
export function KeyFramePreview({ editor: { work, crops }, track }: { editor: Editor; track: Track }) {
  const canvas = useRef<HTMLCanvasElement>(null);
  const [tick, setTick] = useState(0);
  useEffect(() => {
    const timer = setInterval(() => setTick((before) => before + 1), SLIDE_TIME);
    return () => clearInterval(timer);
  }, []);

  const keys = usedKeys(track, work.job.frames);
  const every = Math.ceil(keys.length / MAX_SLIDES);
  const slides = keys.filter((_, i) => i % every === 0);
  const slide = slides[tick % slides.length];
  // Only the current slide is decoded, which spreads the load and leaves the CPU to a local tracker.
  const crop = slide && crops.of(slide);
  const shown = useRef<number>(undefined);
  if (crop) shown.current = slide.frame;
  useLayoutEffect(
    () => void (crop && drawCrop(canvas.current!, crop, work.trackNumbers.colour(track.id))),
    [crop],
  );

  return (
    <figure class="crop" role="img" aria-label={`Film of ${work.name(track)}`}>
      <canvas ref={canvas} width={CROP_SIDE} height={CROP_SIDE} />
      <figcaption>{shown.current}</figcaption>
    </figure>
  );
}
