import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Editor } from "../editor";
import { usedKeys } from "../model/spans";
import type { Track } from "../model/types";
import { type Crop, CROP_SIDE } from "../video/crops";

const LONGEST_FILM = 12; // key frames
const SLIDE_TIME = 450; // ms

export function project(
  canvas: HTMLCanvasElement,
  { image, box: [left, top, right, bottom] }: Crop,
  colour: string,
): void {
  const context = Object.assign(canvas.getContext("2d")!, { strokeStyle: colour, lineWidth: 2 });
  context.clearRect(0, 0, CROP_SIDE, CROP_SIDE);
  context.drawImage(image, 0, 0);
  context.strokeRect(left, top, right - left, bottom - top);
}

/** The spacetime tooltip (section 3.4 of the paper): an object's key frames, with the playhead left alone. */
export function Film({ editor: { work, crops }, track }: { editor: Editor; track: Track }) {
  const canvas = useRef<HTMLCanvasElement>(null);
  const [tick, setTick] = useState(0);
  useEffect(() => {
    const timer = setInterval(() => setTick((before) => before + 1), SLIDE_TIME);
    return () => clearInterval(timer);
  }, []);

  const keys = usedKeys(track, work.job.frames);
  const every = Math.ceil(keys.length / LONGEST_FILM);
  const slides = keys.filter((_, i) => i % every === 0);
  const slide = slides[tick % slides.length];
  // Only the slide that is due is asked for, so decoding is spread out and never crowds the tracker.
  const crop = slide && crops.of(slide);
  const shown = useRef<number>(undefined);
  if (crop) shown.current = slide.frame;
  useLayoutEffect(() => void (crop && project(canvas.current!, crop, work.roster.colour(track.id))), [crop]);

  return (
    <figure class="film" role="img" aria-label={`Film of ${work.name(track)}`}>
      <canvas ref={canvas} width={CROP_SIDE} height={CROP_SIDE} />
      <figcaption>{shown.current}</figcaption>
    </figure>
  );
}
