import { signal, type Signal } from "@preact/signals";
import { body, type Schemas } from "../../api/client";
import { Player } from "../../editor/video/player";
import { api } from "../session";
import type { Outline } from "./types";

const STITCHER_WAIT_SECONDS = 10; // seconds

/** One segment's player and stitched tracks. `first` is its first frame's number in the video. */
export interface Clip {
  segment: number;
  first: number;
  player: Player;
  stitched: Signal<Schemas["SegmentTracks"]>;
}

/** The open clips, by segment number. Each holds two video decoders, so only a few are kept. */
export class ClipCache {
  private open = new Map<number, Promise<Clip>>();

  constructor(
    private outline: Signal<Outline>,
    private rate: number,
  ) {}

  get(segment: number): Promise<Clip> {
    if (!this.open.has(segment)) {
      const clip = this.load(segment);
      this.open.set(segment, clip);
      clip.catch(() => this.open.get(segment) === clip && this.open.delete(segment));
    }
    return this.open.get(segment)!;
  }

  keepOnly(...segments: (number | undefined)[]): void {
    for (const [segment, clip] of this.open) {
      if (segments.includes(segment)) continue;
      this.open.delete(segment);
      clip.then(({ player }) => player.close()).catch(() => {});
    }
  }

  /** Fetches the open clips' tracks again, waiting for the stitcher if it is busy. */
  async refresh(): Promise<void> {
    const update = async (opening: Promise<Clip>) => {
      const clip = await opening;
      clip.stitched.value = await this.tracks(clip.segment, STITCHER_WAIT_SECONDS);
    };
    await Promise.all([...this.open.values()].map(update));
  }

  /** Resolves once the segment's newest work is stitched, or after some seconds. */
  async waitForStitcher(segment: number): Promise<void> {
    await this.tracks(segment, STITCHER_WAIT_SECONDS);
  }

  private async load(segment: number): Promise<Clip> {
    const { ids, first_frames, frames } = this.outline.peek();
    const [video, stitched] = await Promise.all([
      api.blob(`/api/segments/${ids[segment]}/media`),
      this.tracks(segment, 0),
    ]);
    const player = await Player.open(video, this.rate, frames[segment]!);
    return { segment, first: first_frames[segment]!, player, stitched: signal(stitched) };
  }

  private tracks(segment: number, wait: number): Promise<Schemas["SegmentTracks"]> {
    const params = { path: { segment_id: this.outline.peek().ids[segment]! }, query: { wait } };
    return body(api.GET("/api/segments/{segment_id}/tracks", { params })) as Promise<
      Schemas["SegmentTracks"]
    >;
  }
}
