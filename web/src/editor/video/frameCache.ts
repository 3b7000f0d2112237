import type { FrameReader } from "./frameReader";

const MAX_BYTES = 70e6; // 8 frames of 1080p, 18 of 720p
const MAX_FRAMES = 60;

/**
 * A cache of decoded frames near the playhead. A second reader prefetches them, since a seek is too slow for
 * stepping.
 */
export class FrameCache {
  readonly capacity: number;
  private cached = new Map<number, ImageData>();
  private fetching = new Map<number, Promise<void>>();
  private prefetchQueue: number[] = [];
  private requests: { frame: number; use: (picture: ImageData) => void }[] = [];
  private prefetching = false;
  private centre = 0;

  constructor(
    private prefetchReader: Promise<FrameReader>,
    private size: { width: number; height: number },
  ) {
    this.capacity = Math.min(MAX_FRAMES, Math.floor(MAX_BYTES / (size.width * size.height * 4)));
  }

  get(frame: number): ImageData | undefined {
    return this.cached.get(frame);
  }

  /** Resolves once `get` has the frame. */
  fetch(frame: number, reader: FrameReader): Promise<void> {
    if (!this.fetching.has(frame)) {
      const picture = this.freeBuffer();
      const kept = reader.readFrame(frame, picture).then(() => void this.cached.set(frame, picture));
      this.fetching.set(
        frame,
        kept.finally(() => this.fetching.delete(frame)),
      );
    }
    return this.fetching.get(frame)!;
  }

  /**
   * Sets the frames to prefetch, likeliest first. Cached frames farthest from `centre` are evicted for them.
   */
  prefetch(centre: number, frames: number[]): void {
    this.centre = centre;
    this.prefetchQueue = frames;
    void this.drainQueues();
  }

  /** Calls `use` with any frame, without moving the playhead. The buffer may be reused once `use` returns. */
  withFrame(frame: number, use: (picture: ImageData) => void): void {
    const picture = this.get(frame);
    if (picture) return use(picture);
    this.requests.push({ frame, use });
    void this.drainQueues();
  }

  async close(): Promise<void> {
    this.prefetchQueue = [];
    this.requests = [];
    const prefetchReader = await this.prefetchReader;
    await Promise.allSettled(this.fetching.values());
    this.cached.clear();
    prefetchReader.close();
  }

  private async drainQueues(): Promise<void> {
    if (this.prefetching) return;
    this.prefetching = true;
    try {
      const prefetchReader = await this.prefetchReader;
      while (this.prefetchQueue.length || this.requests.length) {
        const frame = this.prefetchQueue.shift();
        if (frame === undefined) {
          const request = this.requests.at(-1)!;
          const picture = this.cached.get(request.frame);
          if (picture) this.requests.pop()!.use(picture);
          else await this.fetch(request.frame, prefetchReader);
        } else if (!this.cached.has(frame) && !this.fetching.has(frame)) {
          await this.fetch(frame, prefetchReader);
        }
      }
    } finally {
      this.prefetching = false;
    }
  }

  /**
   * A buffer for one frame. A full cache evicts a frame and reuses its buffer, since the garbage collector is
   * slow to free ones so large.
   */
  private freeBuffer(): ImageData {
    if (this.cached.size + this.fetching.size < this.capacity)
      return new ImageData(this.size.width, this.size.height);
    const distance = (frame: number) => Math.abs(frame - this.centre);
    const [farthest, picture] = [...this.cached].reduce((a, b) => (distance(a[0]) >= distance(b[0]) ? a : b));
    this.cached.delete(farthest);
    return picture;
  }
}
