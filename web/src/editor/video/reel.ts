/** Gets a frame's number and its picture, which is valid only during the call. */
type Taker<T> = (frame: number, picture: CanvasImageSource) => T;

const SEEK_INTO_FRAME = 0.25; // of a frame: clear of rounding at its start, and still rounds to it
const ON_GRID = 0.02; // of a frame: timestamps are whole microseconds
const PAINT_WAIT = 150; // ms

/**
 * One hidden video element, read by frame number. `VideoDecoder` would be simpler, but browsers withhold
 * it from plain-HTTP pages. It does one thing at a time.
 */
export class Reel {
  private callback = 0;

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
    const time = (frame + SEEK_INTO_FRAME) / this.rate;
    if (Math.abs(this.video.currentTime - time) * this.rate < 2 * SEEK_INTO_FRAME && !this.video.ended)
      return;
    this.video.currentTime = time;
    await this.next("seeked");
  }

  async still(frame: number): Promise<ImageBitmap> {
    await this.cue(frame);
    // "seeked" can come just before the picture does. Its timestamp tells, in browsers that give one.
    const proven = this.take(NaN, (stamp, picture) => (stamp === frame ? createImageBitmap(picture) : null));
    if (proven) return proven;
    await new Promise((painted) => {
      this.video.requestVideoFrameCallback(painted);
      setTimeout(painted, PAINT_WAIT);
    });
    return createImageBitmap(this.video);
  }

  /** Plays from the cued frame until `halt`. `onStop` is for the end, or a pause by the browser. */
  roll(onPicture: Taker<void>, onStop: (ended: boolean) => void): void {
    const { video } = this;
    const presented: VideoFrameRequestCallback = (_, { mediaTime }) => {
      this.callback = video.requestVideoFrameCallback(presented);
      this.take(Math.round(mediaTime * this.rate), onPicture);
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

  /**
   * The element can move on between announcing a frame and being drawn. A `VideoFrame` holds a picture
   * and its timestamp together, so the number is taken from there if it is a frame's, and no older.
   */
  private take<T>(announced: number, taker: Taker<T>): T {
    if (typeof VideoFrame === "undefined") return taker(announced, this.video);
    const picture = new VideoFrame(this.video);
    try {
      const exact = (picture.timestamp * this.rate) / 1e6;
      const stamp = Math.round(exact);
      return taker(Math.abs(exact - stamp) > ON_GRID || stamp < announced ? announced : stamp, picture);
    } finally {
      picture.close();
    }
  }

  private next(event: "loadeddata" | "seeked"): Promise<unknown> {
    return new Promise((resolve, reject) => {
      this.video.addEventListener(event, resolve, { once: true });
      this.video.onerror = () =>
        reject(new Error("This browser cannot play the video. It needs H.264: try Chrome, Edge or Firefox."));
    });
  }
}
