import type { Reel } from "./reel";

const MOST_BYTES = 120e6; // 14 frames of 1080p, 32 of 720p

/** Decoded frames near the playhead, fetched ahead of need by a second reel. A seek takes longer than a step may. */
export class Stills {
  readonly capacity: number;
  private held = new Map<number, ImageBitmap>();
  private fetching = new Map<number, Promise<void>>();
  private wished: number[] = [];
  private errands: { frame: number; use: (picture: ImageBitmap) => void }[] = [];
  private scouting = false;
  private centre = 0;

  constructor(
    private scout: Promise<Reel>,
    size: { width: number; height: number },
  ) {
    this.capacity = Math.max(4, Math.floor(MOST_BYTES / (size.width * size.height * 4)));
  }

  get(frame: number): ImageBitmap | undefined {
    return this.held.get(frame);
  }

  /** Resolves once `get` has the frame. */
  fetch(frame: number, reel: Reel): Promise<void> {
    if (!this.fetching.has(frame)) {
      const kept = reel.still(frame).then((picture) => this.keep(frame, picture));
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

  /** Lends out any frame, without moving the playhead or pushing its neighbours out. */
  borrow(frame: number, use: (picture: ImageBitmap) => void): void {
    const picture = this.get(frame);
    if (picture) return use(picture);
    this.errands.push({ frame, use });
    void this.work();
  }

  private async work(): Promise<void> {
    if (this.scouting) return;
    this.scouting = true;
    try {
      const scout = await this.scout;
      while (this.wished.length || this.errands.length) {
        const frame = this.wished.shift();
        if (frame === undefined) {
          const errand = this.errands.pop()!;
          const picture = await scout.still(errand.frame);
          errand.use(picture);
          picture.close();
        } else if (!this.held.has(frame) && !this.fetching.has(frame)) {
          await this.fetch(frame, scout);
        }
      }
    } finally {
      this.scouting = false;
    }
  }

  private keep(frame: number, picture: ImageBitmap): void {
    if (this.held.size >= this.capacity) {
      const distance = (other: number) => Math.abs(other - this.centre);
      const farthest = [...this.held.keys()].reduce((a, b) => (distance(a) >= distance(b) ? a : b));
      this.held.get(farthest)!.close();
      this.held.delete(farthest);
    }
    this.held.set(frame, picture);
  }
}
