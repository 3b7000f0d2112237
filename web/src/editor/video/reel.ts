import { type Capture, capture, glimpse } from "./pixels";

const SEEK_INTO_FRAME = 0.25; // of a frame: clear of rounding at its start, and still rounds to it
const ON_GRID = 0.02; // of a frame: timestamps are whole microseconds
const PAINT_WAIT = 150; // ms
const MOST_WAITS = 100;

/**
 * One hidden video element, read by frame number. `VideoDecoder` would be simpler, but browsers withhold
 * it from plain-HTTP pages. It does one thing at a time.
 */
export class Reel {
  private callback = 0;
  private cued: number | null = 0;
  /** This browser has been seen to give pictures their true timestamps. */
  private stamps = false;

  private constructor(
    private video: HTMLVideoElement,
    private rate: number,
  ) {}

  static async open(url: string, rate: number): Promise<Reel> {
    const video = Object.assign(document.createElement("video"), { muted: true, playsInline: true });
    const reel = new Reel(video, rate);
    Object.assign(video, { preload: "auto", src: url });
    await reel.next("loadeddata");
    return reel;
  }

  get size(): { width: number; height: number } {
    return { width: this.video.videoWidth, height: this.video.videoHeight };
  }

  set speed(speed: number) {
    this.video.playbackRate = speed;
  }

  async cue(frame: number): Promise<void> {
    if (this.cued === frame) return;
    this.video.currentTime = (frame + SEEK_INTO_FRAME) / this.rate;
    await this.next("seeked");
    this.cued = frame;
  }

  /** "seeked" can come before the picture does. Its timestamp tells; without one, the next paint must do. */
  async still(frame: number, into: ImageData): Promise<void> {
    await this.cue(frame);
    for (let waits = 0; waits < MOST_WAITS; waits += document.hidden ? 0 : 1) {
      const picture = capture(this.video);
      if (picture) {
        const proven = this.numberOf(picture) === frame;
        this.stamps ||= proven && frame > 0;
        if (proven || (waits > 0 && !this.stamps)) return void (await picture.read(into));
        picture.drop();
      }
      await new Promise((painted) => {
        this.video.requestVideoFrameCallback(painted);
        setTimeout(painted, PAINT_WAIT);
      });
    }
    throw new Error("The browser does not show the frame that was asked for.");
  }

  /** Plays from the cued frame until `halt`. `onStop` is for the end, or a pause by the browser. */
  roll(
    onPicture: (frame: number, picture: Capture, proven: boolean) => void,
    onStop: (ended: boolean) => void,
  ): void {
    const { video } = this;
    this.cued = null;
    const presented: VideoFrameRequestCallback = (_, { mediaTime }) => {
      this.callback = video.requestVideoFrameCallback(presented);
      // The element can move on between announcing a frame and being read, so its timestamp counts.
      const announced = Math.round(mediaTime * this.rate);
      const picture = capture(video);
      if (!picture) return;
      const stamp = this.numberOf(picture);
      if (stamp !== undefined && stamp >= announced) return onPicture(stamp, picture, true);
      // Firefox gives none. What it draws is only near what it announced.
      picture.drop();
      onPicture(announced, glimpse(video), false);
    };
    this.callback = video.requestVideoFrameCallback(presented);
    video.onpause = () => video.paused && onStop(video.ended);
    video.play().catch((error: DOMException) => error.name === "AbortError" || onStop(false));
  }

  halt(): void {
    this.video.onpause = null;
    this.video.cancelVideoFrameCallback(this.callback);
    this.video.pause();
  }

  /** Frees the decoder, and the file behind the address. */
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
