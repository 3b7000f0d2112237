import { batch, effect, signal } from "@preact/signals";
import { clamp } from "../model/boxes";
import type { Playhead } from "./playhead";
import { Reel } from "./reel";
import { Stills } from "./stills";

const STEPS_AHEAD = 8;
const LONGEST_STRIDE = 10;

/** Paints frames on its own canvas, and sets `frame` in the same task, so boxes never lead or trail. */
export class Player implements Playhead {
  readonly frame = signal(0);
  readonly destination = signal(0);
  readonly playing = signal(false);
  readonly speed = signal(1);
  readonly failure = signal<unknown>(null);
  readonly canvas = document.createElement("canvas");
  readonly stills: Stills;
  private context: CanvasRenderingContext2D;
  /** The still that should be on the screen, or null while the reel rolls. */
  private wanted: number | null = 0;
  private seeking: Promise<void> | null = null;
  /** Counts commands, so that playback that was waiting to start can tell that it was overtaken. */
  private command = 0;
  /** The buffer that frames pass through during playback. */
  private passing: ImageData;
  private copying = false;
  /** False for a picture from playback whose number is a guess. It is fetched again if the video rests on it. */
  private proven = true;
  private fail = (error: unknown) => void (this.failure.value = error);

  private constructor(
    private reel: Reel,
    scout: Promise<Reel>,
    private rate: number,
    private lastFrame: number,
  ) {
    Object.assign(this.canvas, reel.size);
    this.context = this.canvas.getContext("2d", { alpha: false })!;
    this.passing = new ImageData(reel.size.width, reel.size.height);
    this.stills = new Stills(scout, reel.size);
    effect(() => void (reel.speed = this.speed.value));
  }

  static async open(video: Blob, rate: number, frames: number): Promise<Player> {
    const url = URL.createObjectURL(video);
    const reel = await Reel.open(url, rate);
    const player = new Player(reel, Reel.open(url, rate), rate, frames - 1);
    await player.stills.fetch(0, reel);
    player.show(0, player.stills.get(0)!);
    player.seek(0);
    return player;
  }

  seek(to: number): void {
    const frame = clamp(to, 0, this.lastFrame);
    const stride = frame - this.destination.peek();
    batch(() => {
      this.begin(frame, false);
      this.want(frame);
    });
    const { command } = this;
    const ahead = this.likelyAfter(frame, stride);
    // Fetching ahead waits for the frame itself, unless a person is stepping and will soon want the next.
    this.stills.expect(frame, Math.abs(stride) === 1 ? ahead : []);
    void Promise.resolve(this.seeking).then(
      () => command === this.command && this.stills.expect(frame, ahead),
    );
  }

  pause(): void {
    if (this.playing.peek() || this.destination.peek() !== this.frame.peek()) this.seek(this.frame.peek());
  }

  play(to: number, from = this.frame.peek()): void {
    if (to === from) return this.seek(to);
    batch(() => {
      this.begin(to, true);
      this.want(from);
    });
    this.stills.expect(to, []);
    const { command } = this;
    void (async () => {
      await this.seeking;
      if (command !== this.command) return;
      if (to < from) return this.rewind(to, from, command);
      await this.occupy(this.reel.cue(from));
      if (command === this.command) this.roll(to, command);
    })();
  }

  /** For a page that opens one player after another: the garbage collector would be too late. */
  async close(): Promise<void> {
    this.begin(this.frame.peek(), false);
    this.wanted = null;
    await Promise.allSettled([this.seeking, this.stills.close()]);
    this.reel.close();
  }

  private roll(to: number, command: number): void {
    this.wanted = null;
    this.reel.roll(
      (frame, picture, proven) => {
        if (frame >= to) this.reel.halt();
        const finish = () => frame >= to && command === this.command && this.seek(to);
        if (frame <= this.frame.peek() || frame > (proven ? to : to - 1) || this.copying) {
          picture.drop();
          return finish();
        }
        this.copying = true;
        void picture.read(this.passing).then(() => {
          this.copying = false;
          if (command === this.command) this.show(frame, this.passing, proven);
          finish();
        }, this.fail);
      },
      (ended) => (ended ? this.seek(to) : this.pause()),
    );
  }

  /** Video elements play only forwards, so this seeks back as often as it can, by the clock. */
  private rewind(to: number, from: number, command: number): void {
    let [position, before] = [from, performance.now()];
    const tick = () => {
      if (command !== this.command) return;
      const now = performance.now();
      position -= ((now - before) / 1000) * this.rate * this.speed.peek();
      before = now;
      if (position <= to) return this.seek(to);
      this.want(Math.ceil(position));
      requestAnimationFrame(tick);
    };
    tick();
  }

  private begin(destination: number, playing: boolean): void {
    this.command++;
    this.reel.halt();
    this.destination.value = destination;
    this.playing.value = playing;
  }

  private want(frame: number | null): void {
    this.wanted = frame;
    if (frame === null || (frame === this.frame.peek() && this.proven)) return;
    const picture = this.stills.get(frame);
    if (picture) this.show(frame, picture);
    else if (!this.seeking) void this.occupy(this.stills.fetch(frame, this.reel), frame);
  }

  /** Keeps other seeks off the reel until `task` ends, and until whatever is wanted by then is shown. */
  private occupy(task: Promise<void>, fetched?: number): Promise<void> {
    return (this.seeking = task.then(async () => {
      this.seeking = null;
      // While a person scrubs, a frame that is already out of date is better than none.
      const picture = fetched !== undefined && this.wanted !== this.frame.peek() && this.stills.get(fetched);
      if (picture) this.show(fetched, picture);
      this.want(this.wanted);
      await this.seeking;
    }, this.fail));
  }

  private show(frame: number, picture: ImageData, proven = true): void {
    this.proven = proven;
    this.context.putImageData(picture, 0, 0);
    this.frame.value = frame;
  }

  private likelyAfter(frame: number, stride: number): number[] {
    const stepping = stride !== 0 && Math.abs(stride) <= LONGEST_STRIDE;
    const count = Math.abs(stride) === 1 ? Math.min(STEPS_AHEAD, this.stills.capacity / 2 - 1) : 1;
    const onward = Array.from({ length: stepping ? count : 0 }, (_, i) => (i + 1) * stride);
    return [...onward, 1, -1, 2, -2, 0]
      .map((offset) => frame + offset)
      .filter((other) => other >= 0 && other <= this.lastFrame);
  }
}
