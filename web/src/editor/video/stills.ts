import type { Reel } from "./reel";

const MOST_BYTES = 70e6; // 8 frames of 1080p, 18 of 720p
const MOST_FRAMES = 60;

/** Decoded frames near the playhead, fetched ahead of need by a second reel. A seek takes longer than a step may. */
export class Stills {
  readonly capacity: number;
  private held = new Map<number, ImageData>();
  private fetching = new Map<number, Promise<void>>();
  private wished: number[] = [];
  private errands: { frame: number; use: (picture: ImageData) => void }[] = [];
  private scouting = false;
  private centre = 0;

  constructor(
    private scout: Promise<Reel>,
    private size: { width: number; height: number },
  ) {
    this.capacity = Math.min(MOST_FRAMES, Math.floor(MOST_BYTES / (size.width * size.height * 4)));
  }

  get(frame: number): ImageData | undefined {
    return this.held.get(frame);
  }

  /** Resolves once `get` has the frame. */
  fetch(frame: number, reel: Reel): Promise<void> {
    if (!this.fetching.has(frame)) {
      const picture = this.blank();
      const kept = reel.still(frame, picture).then(() => void this.held.set(frame, picture));
      this.fetching.set(
        frame,
        kept.finally(() => this.fetching.delete(frame)),
      );
    }
    return this.fetching.get(frame)!;
  }

  /** Replaces the frames to fetch ahead, likeliest first. Those farthest from `centre` make room. */
  expect(centre: number, frames: number[]): void {
    this.centre = centre;
    this.wished = frames;
    void this.work();
  }

  /** Lends out any frame for the length of a call, without moving the playhead. */
  borrow(frame: number, use: (picture: ImageData) => void): void {
    const picture = this.get(frame);
    if (picture) return use(picture);
    this.errands.push({ frame, use });
    void this.work();
  }

  async close(): Promise<void> {
    this.wished = [];
    this.errands = [];
    const scout = await this.scout;
    await Promise.allSettled(this.fetching.values());
    this.held.clear();
    scout.close();
  }

  private async work(): Promise<void> {
    if (this.scouting) return;
    this.scouting = true;
    try {
      const scout = await this.scout;
      while (this.wished.length || this.errands.length) {
        const frame = this.wished.shift();
        if (frame === undefined) {
          const errand = this.errands.at(-1)!;
          const picture = this.held.get(errand.frame);
          if (picture) this.errands.pop()!.use(picture);
          else await this.fetch(errand.frame, scout);
        } else if (!this.held.has(frame) && !this.fetching.has(frame)) {
          await this.fetch(frame, scout);
        }
      }
    } finally {
      this.scouting = false;
    }
  }

  /** Buffers are reused, since the garbage collector is slow to notice ones so large. */
  private blank(): ImageData {
    if (this.held.size + this.fetching.size < this.capacity)
      return new ImageData(this.size.width, this.size.height);
    const distance = (frame: number) => Math.abs(frame - this.centre);
    const [farthest, picture] = [...this.held].reduce((a, b) => (distance(a[0]) >= distance(b[0]) ? a : b));
    this.held.delete(farthest);
    return picture;
  }
}
