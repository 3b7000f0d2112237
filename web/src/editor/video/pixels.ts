const RGBA = { format: "RGBA" } as const;

/** What a video element is showing at this instant. It must be either read or dropped. */
export interface Capture {
  /** Where the picture starts in the video, in seconds, if the browser says. */
  time?: number;
  read(into: ImageData): Promise<unknown>;
  drop(): void;
}

let scratch: OffscreenCanvasRenderingContext2D | undefined;

async function paint(source: CanvasImageSource, into: ImageData): Promise<void> {
  scratch ??= new OffscreenCanvas(into.width, into.height).getContext("2d", { willReadFrequently: true })!;
  scratch.drawImage(source, 0, 0, into.width, into.height);
  into.data.set(scratch.getImageData(0, 0, into.width, into.height).data);
}

/** Whatever the element would draw when it is read, with no timestamp. */
export function glimpse(video: HTMLVideoElement): Capture {
  return { read: (into) => paint(video, into), drop() {} };
}

/**
 * Pixels are copied out wherever the browser can. Without a GPU, Chromium keeps every video frame that is
 * drawn on a canvas in a cache that grows to half a gigabyte, and copying takes half the time.
 * On a busy machine it can announce a picture a moment before it has one, and then this gives nothing.
 */
export function capture(video: HTMLVideoElement): Capture | undefined {
  if (typeof VideoFrame === "undefined") return glimpse(video);
  let picture: VideoFrame;
  try {
    picture = new VideoFrame(video);
  } catch (error) {
    if ((error as DOMException).name === "InvalidStateError") return undefined;
    throw error;
  }
  const drop = () => picture.close();
  return {
    time: picture.timestamp / 1e6,
    drop,
    read(into) {
      const converts = picture.format !== null && picture.allocationSize(RGBA) === into.data.length;
      return (converts ? picture.copyTo(into.data, RGBA) : paint(picture, into)).finally(drop);
    },
  };
}
