import { batch, computed, effect, type Signal, signal, untracked } from "@preact/signals";
import { clamp } from "../../editor/model/boxes";
import type { Player } from "../../editor/video/player";
import type { Playhead } from "../../editor/video/playhead";
import type { Clip, Clips } from "./clips";
import { lastFrameOf, segmentAt } from "./outline";
import type { Outline } from "./types";

/** Plays a whole video forwards, by handing over from one segment's player to the next. */
export class Projector implements Playhead {
  readonly clip = signal<Clip | null>(null);
  readonly frame = computed(() =>
    this.clip.value ? this.clip.value.first + this.clip.value.player.frame.value : 0,
  );
  readonly destination = signal(0);
  readonly playing = signal(false);
  readonly speed = signal(1);
  /** Where to seek to, or to go on playing from, once its segment is open. */
  private wanted: number | null = null;
  private changing = false;
  private closed = false;
  /** The frame at which the present segment's player hands over or stops, while it rolls. */
  private rollingTo: number | null = null;
  private stopWatching = effect(() => this.watch());

  constructor(
    private outline: Signal<Outline>,
    private clips: Clips,
    private fail: (error: unknown) => void,
  ) {}

  seek(frame: number): void {
    this.head(frame, frame, false);
  }

  play(to = Infinity, from = this.playing.peek() ? this.frame.peek() : this.destination.peek()): void {
    this.head(from, to, this.within(from) < this.within(to));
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

  private within(frame: number): number {
    const outline = this.outline.peek();
    return clamp(frame, outline.first_frames[0]!, lastFrameOf(outline));
  }

  private head(from: number, to: number, playing: boolean): void {
    this.rollingTo = null;
    this.wanted = this.within(from);
    batch(() => {
      this.destination.value = this.within(to);
      this.playing.value = playing;
    });
    if (!this.changing) void this.change();
  }

  /** Opens one segment at a time, so that scrubbing over thousands fetches only where it lingers. */
  private async change(): Promise<void> {
    this.changing = true;
    try {
      while (this.wanted !== null) {
        const [frame, shown] = [this.wanted, this.clip.peek()];
        const segment = segmentAt(this.outline.peek(), frame);
        if (shown?.segment === segment) return this.proceed(shown, frame);
        shown?.player.pause();
        this.clips.keepOnly(shown?.segment, segment);
        const clip = await this.clips.get(segment);
        if (!this.closed) await arrive(clip.player, frame - clip.first);
        if (!this.closed) this.clip.value = clip;
      }
    } catch (error) {
      this.wanted = null;
      this.destination.value = this.frame.peek();
      this.playing.value = false;
      this.fail(error);
    } finally {
      this.changing = false;
    }
  }

  private proceed({ segment, first, player }: Clip, frame: number): void {
    const outline = this.outline.peek();
    const next = outline.first_frames[segment + 1];
    this.wanted = null;
    if (this.playing.peek()) {
      // In an overlap both have the next one's first frame, so the change cannot be seen.
      const stop = Math.min(this.destination.peek(), next ?? Infinity, lastFrameOf(outline, segment));
      player.play(stop - first, frame - first);
      this.rollingTo = stop;
      if (stop === frame) queueMicrotask(() => this.rollingTo === stop && this.rolledTo(stop));
    } else player.seek(frame - first);
    this.clips.keepOnly(segment - 1, segment, segment + 1);
    if (next !== undefined) this.clips.get(segment + 1).catch(() => {});
  }

  private watch(): void {
    const player = this.clip.value?.player;
    if (!player) return;
    player.speed.value = this.speed.value;
    if (player.failure.value) this.fail(player.failure.value);
    if (player.playing.value || this.rollingTo === null) return;
    untracked(() => this.rolledTo(this.clip.value!.first + player.destination.value));
  }

  /** Short of `rollingTo`, it is the browser that has paused. */
  private rolledTo(frame: number): void {
    const to = this.destination.peek();
    if (frame !== this.rollingTo || frame === to) return this.seek(frame);
    this.head(this.outline.peek().first_frames[this.clip.peek()!.segment + 1]!, to, true);
  }
}

function arrive(player: Player, frame: number): Promise<void> {
  player.seek(frame);
  let stop = () => {};
  return new Promise<void>((resolve, reject) => {
    stop = effect(() => {
      if (player.failure.value) reject(player.failure.value);
      else if (player.frame.value === frame) resolve();
    });
  }).finally(() => stop());
}
