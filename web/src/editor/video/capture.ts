const RGBA = { format: "RGBA" } as const;

/** The frame that a video element is showing. Call either `read` or `release`, or it leaks. */
export interface Capture {
  /** Where the picture starts in the video, in seconds, if the browser says. */
  time?: number;
  read(into: ImageData): Promise<unknown>;
  release(): void;
}

let scratch: OffscreenCanvasRenderingContext2D | undefined;

async function paint(source: CanvasImageSource, into: ImageData): Promise<void> {
  scratch ??= new OffscreenCanvas(into.width, into.height).getContext("2d", { willReadFrequently: true })!;
  scratch.drawImage(source, 0, 0, into.width, into.height);
  into.data.set(scratch.getImageData(0, 0, into.width, into.height).data);
}

/** The fallback without `VideoFrame`: it reads whatever the element shows at the time of `read`. */
export function captureByDrawing(video: HTMLVideoElement): Capture {
  return { read: (into) => paint(video, into), release() {} };
}

/**
 * Captures the current frame as a `VideoFrame`, whose pixels are copied and not drawn where the browser can.
 * Without a GPU, Chromium keeps every video frame drawn on a canvas in a cache that grows to half a gigabyte,
 * and copying takes half the time. Returns undefined if a busy browser has announced a frame but does not
 * have it yet.
 */
export function capture(video: HTMLVideoElement): Capture | undefined {
  if (typeof VideoFrame === "undefined") return captureByDrawing(video);
  let picture: VideoFrame;
  try {
    picture = new VideoFrame(video);
  } catch (error) {
    if ((error as DOMException).name === "InvalidStateError") return undefined;
    throw error;
  }
  const release = () => picture.close();
  return {
    time: picture.timestamp / 1e6,
    release,
    read(into) {
      const converts = picture.format !== null && picture.allocationSize(RGBA) === into.data.length;
      return (converts ? picture.copyTo(into.data, RGBA) : paint(picture, into)).finally(release);
    },
  };
}
