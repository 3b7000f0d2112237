import { batch, computed, effect, type Signal, signal, untracked } from "@preact/signals";
import { clamp } from "../../editor/model/boxes";
import type { Player } from "../../editor/video/player";
import type { Playhead } from "../../editor/video/playhead";
import type { Clip, ClipCache } from "./clips";
import { lastFrameOf, segmentAt } from "./outline";
import type { Outline } from "./types";

/**
 * Plays a whole video forwards, by switching from one segment's `Player` to the next. Frames are the video's.
 */
export class VideoPlayer implements Playhead {
  readonly clip = signal<Clip | null>(null);
  readonly frame = computed(() =>
    this.clip.value ? this.clip.value.first + this.clip.value.player.frame.value : 0,
  );
  readonly destination = signal(0);
  readonly playing = signal(false);
  readonly speed = signal(1);
  /** The frame to seek to, or to play on from, once its segment is open. */
  private wanted: number | null = null;
  private opening = false;
  private closed = false;
  /** During playback, the frame on which the current segment's player will stop. */
  private playingTo: number | null = null;
  private stopWatching = effect(() => this.watch());

  constructor(
    private outline: Signal<Outline>,
    private clips: ClipCache,
    private fail: (error: unknown) => void,
  ) {}

  seek(frame: number): void {
    this.moveTo(frame, frame, false);
  }

  play(to = Infinity, from = this.playing.peek() ? this.frame.peek() : this.destination.peek()): void {
    this.moveTo(from, to, this.clampFrame(from) < this.clampFrame(to));
  }

  pause(): void {
    this.seek(this.frame.peek());
  }

  close(): void {
    this.closed = true;
    this.wanted = null;
    this.stopWatching();
    this.clips.keepOnly();
  }

  private clampFrame(frame: number): number {
    const outline = this.outline.peek();
    return clamp(frame, outline.first_frames[0]!, lastFrameOf(outline));
  }

  private moveTo(from: number, to: number, playing: boolean): void {
    this.playingTo = null;
    this.wanted = this.clampFrame(from);
    batch(() => {
      this.destination.value = this.clampFrame(to);
      this.playing.value = playing;
    });
    if (!this.opening) void this.openWantedSegment();
  }

  /**
   * Opens the segment of `wanted`, one at a time, so that scrubbing skips the segments that it only crosses.
   */
  private async openWantedSegment(): Promise<void> {
    this.opening = true;
    try {
      while (this.wanted !== null) {
        const [frame, shown] = [this.wanted, this.clip.peek()];
        const segment = segmentAt(this.outline.peek(), frame);
        if (shown?.segment === segment) return this.continueIn(shown, frame);
        shown?.player.pause();
        this.clips.keepOnly(shown?.segment, segment);
        const clip = await this.clips.get(segment);
        if (!this.closed) await seekAndWait(clip.player, frame - clip.first);
        if (!this.closed) this.clip.value = clip;
      }
    } catch (error) {
      this.wanted = null;
      this.destination.value = this.frame.peek();
      this.playing.value = false;
      this.fail(error);
    } finally {
      this.opening = false;
    }
  }

  private continueIn({ segment, first, player }: Clip, frame: number): void {
    const outline = this.outline.peek();
    const next = outline.first_frames[segment + 1];
    this.wanted = null;
    if (this.playing.peek()) {
      // Switch on the next segment's first frame. In an overlap both have it, so the switch is invisible.
      const stop = Math.min(this.destination.peek(), next ?? Infinity, lastFrameOf(outline, segment));
      player.play(stop - first, frame - first);
      this.playingTo = stop;
      if (stop === frame) queueMicrotask(() => this.playingTo === stop && this.onSegmentStopped(stop));
    } else player.seek(frame - first);
    this.clips.keepOnly(segment - 1, segment, segment + 1);
    if (next !== undefined) this.clips.get(segment + 1).catch(() => {});
  }

  private watch(): void {
    const player = this.clip.value?.player;
    if (!player) return;
    player.speed.value = this.speed.value;
    if (player.failure.value) this.fail(player.failure.value);
    if (player.playing.value || this.playingTo === null) return;
    untracked(() => this.onSegmentStopped(this.clip.value!.first + player.destination.value));
  }

  /** Goes on in the next segment, unless playback is at its destination or the browser paused it early. */
  private onSegmentStopped(frame: number): void {
    const to = this.destination.peek();
    if (frame !== this.playingTo || frame === to) return this.seek(frame);
    this.moveTo(this.outline.peek().first_frames[this.clip.peek()!.segment + 1]!, to, true);
  }
}

function seekAndWait(player: Player, frame: number): Promise<void> {
  player.seek(frame);
  let stop = () => {};
  return new Promise<void>((resolve, reject) => {
    stop = effect(() => {
      if (player.failure.value) reject(player.failure.value);
      else if (player.frame.value === frame) resolve();
    });
  }).finally(() => stop());
}
