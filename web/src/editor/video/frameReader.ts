import { type Capture, capture, captureByDrawing } from "./capture";

const SEEK_INTO_FRAME = 0.25; // of a frame: clear of rounding at its start, and still rounds to it
const ON_GRID = 0.02; // of a frame: timestamps are whole microseconds
const PAINT_WAIT = 150; // ms
const MAX_WAITS = 100;

/**
 * Reads frames by number from a hidden video element, one operation at a time. `VideoDecoder` would be
 * simpler, but browsers withhold it from plain-HTTP pages.
 */
export class FrameReader {
  private callback = 0;
  private seekedFrame: number | null = 0;
  /** True once this browser has given a frame its correct timestamp. */
  private hasTimestamps = false;

  private constructor(
    private video: HTMLVideoElement,
    private rate: number,
  ) {}

  static async open(url: string, rate: number): Promise<FrameReader> {
    const video = Object.assign(document.createElement("video"), { muted: true, playsInline: true });
    if (!video.requestVideoFrameCallback)
      throw new Error("This browser is too old. Use Chrome or Edge 111, Firefox 132, Safari 16.4, or newer.");
    const reader = new FrameReader(video, rate);
    Object.assign(video, { preload: "auto", src: url });
    await reader.next("loadeddata");
    return reader;
  }

  get size(): { width: number; height: number } {
    return { width: this.video.videoWidth, height: this.video.videoHeight };
  }

  set speed(speed: number) {
    this.video.playbackRate = speed;
  }

  async seek(frame: number): Promise<void> {
    if (this.seekedFrame === frame) return;
    this.video.currentTime = (frame + SEEK_INTO_FRAME) / this.rate;
    await this.next("seeked");
    this.seekedFrame = frame;
  }

  /**
   * Decodes a frame into `into`. "seeked" can fire before the frame is there, so it waits for the frame's
   * timestamp, or in a browser without timestamps, for the next paint.
   */
  async readFrame(frame: number, into: ImageData): Promise<void> {
    await this.seek(frame);
    for (let waits = 0; waits < MAX_WAITS; waits += document.hidden ? 0 : 1) {
      const picture = capture(this.video);
      if (picture) {
        const exact = this.numberOf(picture) === frame;
        this.hasTimestamps ||= exact && frame > 0;
        if (exact || (waits > 0 && !this.hasTimestamps)) return void (await picture.read(into));
        picture.release();
      }
      await new Promise((painted) => {
        this.video.requestVideoFrameCallback(painted);
        setTimeout(painted, PAINT_WAIT);
      });
    }
    throw new Error("The browser does not show the frame that was asked for.");
  }

  /**
   * Plays from the last seek until `stop`. `onPicture` gets each frame, and whether its number is exact.
   * `onStop` is called at the video's end, or when the browser pauses it.
   */
  playForward(
    onPicture: (frame: number, picture: Capture, exact: boolean) => void,
    onStop: (ended: boolean) => void,
  ): void {
    const { video } = this;
    this.seekedFrame = null;
    const presented: VideoFrameRequestCallback = (_, { mediaTime }) => {
      this.callback = video.requestVideoFrameCallback(presented);
      // The element can move on between announcing a frame and being read, so its timestamp counts.
      const announced = Math.round(mediaTime * this.rate);
      const picture = capture(video);
      if (!picture) return;
      const stamp = this.numberOf(picture);
      if (stamp !== undefined && stamp >= announced) return onPicture(stamp, picture, true);
      // Firefox gives no timestamp, and what it draws is only near the frame that it announced.
      picture.release();
      onPicture(announced, captureByDrawing(video), false);
    };
    this.callback = video.requestVideoFrameCallback(presented);
    video.onpause = () => video.paused && onStop(video.ended);
    video.play().catch((error: DOMException) => error.name === "AbortError" || onStop(false));
  }

  stop(): void {
    this.video.onpause = null;
    this.video.cancelVideoFrameCallback(this.callback);
    this.video.pause();
  }

  /** Frees the decoder and the object URL. */
  close(): void {
    URL.revokeObjectURL(this.video.src);
    this.video.removeAttribute("src");
    this.video.load();
  }

  private numberOf({ time = NaN }: Capture): number | undefined {
    const frame = Math.round(time * this.rate);
    return Math.abs(time * this.rate - frame) < ON_GRID ? frame : undefined;
  }

  private next(event: "loadeddata" | "seeked"): Promise<unknown> {
    return new Promise((resolve, reject) => {
      this.video.addEventListener(event, resolve, { once: true });
      this.video.onerror = () =>
        reject(new Error("This browser cannot play the video. It needs H.264: try Chrome, Edge or Firefox."));
    });
  }
}
