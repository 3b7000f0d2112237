import { batch, effect, signal } from "@preact/signals";
import { clamp } from "../model/boxes";
import type { Playhead } from "./playhead";
import { FrameReader } from "./frameReader";
import { FrameCache } from "./frameCache";

const STEPS_AHEAD = 8;
const MAX_STRIDE = 10;

/**
 * Plays one segment. It paints each frame on its canvas and sets `frame` in the same task, so that boxes are
 * never a frame ahead or behind.
 */
export class Player implements Playhead {
  readonly frame = signal(0);
  readonly destination = signal(0);
  readonly playing = signal(false);
  readonly speed = signal(1);
  readonly failure = signal<unknown>(null);
  readonly canvas = document.createElement("canvas");
  readonly frameCache: FrameCache;
  private context: CanvasRenderingContext2D;
  /** The frame that should be on the screen, or null during forward playback. */
  private wanted: number | null = 0;
  private seeking: Promise<void> | null = null;
  /** Counts seeks and plays, so that an asynchronous step can tell that a newer one has replaced it. */
  private command = 0;
  /** Reused for every frame during playback. */
  private playbackBuffer: ImageData;
  private copying = false;
  /**
   * False if the shown frame's number is a guess from playback. It is decoded again if the video stops on it.
   */
  private exact = true;
  private fail = (error: unknown) => void (this.failure.value = error);

  private constructor(
    private reader: FrameReader,
    prefetchReader: Promise<FrameReader>,
    private rate: number,
    private lastFrame: number,
  ) {
    Object.assign(this.canvas, reader.size);
    this.context = this.canvas.getContext("2d", { alpha: false })!;
    this.playbackBuffer = new ImageData(reader.size.width, reader.size.height);
    this.frameCache = new FrameCache(prefetchReader, reader.size);
    effect(() => void (reader.speed = this.speed.value));
  }

  /** Opens a segment's video file, of `frames` frames at `rate` frames a second, and shows frame 0. */
  static async open(video: Blob, rate: number, frames: number): Promise<Player> {
    const url = URL.createObjectURL(video);
    const reader = await FrameReader.open(url, rate);
    const player = new Player(reader, FrameReader.open(url, rate), rate, frames - 1);
    await player.frameCache.fetch(0, reader);
    player.show(0, player.frameCache.get(0)!);
    player.seek(0);
    return player;
  }

  seek(to: number, prefetch = true): void {
    const frame = clamp(to, 0, this.lastFrame);
    const stride = frame - this.destination.peek();
    batch(() => {
      this.begin(frame, false);
      this.requestFrame(frame);
    });
    const { command } = this;
    const ahead = prefetch ? this.likelyAfter(frame, stride) : [];
    // Fetching ahead waits for the frame itself, unless a person is stepping and will soon want the next.
    this.frameCache.prefetch(frame, Math.abs(stride) === 1 ? ahead : []);
    void Promise.resolve(this.seeking).then(
      () => command === this.command && this.frameCache.prefetch(frame, ahead),
    );
  }

  pause(): void {
    if (this.playing.peek() || this.destination.peek() !== this.frame.peek()) this.seek(this.frame.peek());
  }

  play(to: number, from = this.frame.peek()): void {
    if (to === from) return this.seek(to);
    batch(() => {
      this.begin(to, true);
      this.requestFrame(from);
    });
    this.frameCache.prefetch(to, []);
    const { command } = this;
    void (async () => {
      await this.seeking;
      if (command !== this.command) return;
      if (to < from) return this.playBackward(to, from, command);
      await this.runSeek(this.reader.seek(from));
      if (command === this.command) this.playForward(to, command);
    })();
  }

  /** Frees the decoders at once. A page that opens many players cannot wait for the garbage collector. */
  async close(): Promise<void> {
    this.begin(this.frame.peek(), false);
    this.wanted = null;
    await Promise.allSettled([this.seeking, this.frameCache.close()]);
    this.reader.close();
  }

  private playForward(to: number, command: number): void {
    this.wanted = null;
    this.reader.playForward(
      (frame, picture, exact) => {
        if (frame >= to) this.reader.stop();
        const finish = () => frame >= to && command === this.command && this.seek(to);
        if (frame <= this.frame.peek() || frame > (exact ? to : to - 1) || this.copying) {
          picture.release();
          return finish();
        }
        this.copying = true;
        void picture.read(this.playbackBuffer).then(() => {
          this.copying = false;
          if (command === this.command) this.show(frame, this.playbackBuffer, exact);
          finish();
        }, this.fail);
      },
      (ended) => (ended ? this.seek(to) : this.pause()),
    );
  }

  /** Video elements play only forwards, so this seeks back as often as it can, by the clock. */
  private playBackward(to: number, from: number, command: number): void {
    let [position, before] = [from, performance.now()];
    const tick = () => {
      if (command !== this.command) return;
      const now = performance.now();
      position -= ((now - before) / 1000) * this.rate * this.speed.peek();
      before = now;
      if (position <= to) return this.seek(to);
      this.requestFrame(Math.ceil(position));
      requestAnimationFrame(tick);
    };
    tick();
  }

  private begin(destination: number, playing: boolean): void {
    this.command++;
    this.reader.stop();
    this.destination.value = destination;
    this.playing.value = playing;
  }

  private requestFrame(frame: number | null): void {
    this.wanted = frame;
    if (frame === null || (frame === this.frame.peek() && this.exact)) return;
    const picture = this.frameCache.get(frame);
    if (picture) this.show(frame, picture);
    else if (!this.seeking) void this.runSeek(this.frameCache.fetch(frame, this.reader), frame);
  }

  /** Keeps other seeks off the reader until `task` ends and the frame that is wanted by then is shown. */
  private runSeek(task: Promise<void>, fetched?: number): Promise<void> {
    return (this.seeking = task.then(async () => {
      this.seeking = null;
      // While a person scrubs, a frame that is already out of date is better than none.
      const picture =
        fetched !== undefined && this.wanted !== this.frame.peek() && this.frameCache.get(fetched);
      if (picture) this.show(fetched, picture);
      this.requestFrame(this.wanted);
      await this.seeking;
    }, this.fail));
  }

  private show(frame: number, picture: ImageData, exact = true): void {
    this.exact = exact;
    this.context.putImageData(picture, 0, 0);
    this.frame.value = frame;
  }

  /** The frames to prefetch after a move of `stride` frames to `frame`, likeliest first. */
  private likelyAfter(frame: number, stride: number): number[] {
    const stepping = stride !== 0 && Math.abs(stride) <= MAX_STRIDE;
    const count = Math.abs(stride) === 1 ? Math.min(STEPS_AHEAD, this.frameCache.capacity / 2 - 1) : 1;
    const onward = Array.from({ length: stepping ? count : 0 }, (_, i) => (i + 1) * stride);
    return [...onward, 1, -1, 2, -2, 0]
      .map((offset) => frame + offset)
      .filter((other) => other >= 0 && other <= this.lastFrame);
  }
}
