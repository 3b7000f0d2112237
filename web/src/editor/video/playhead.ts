import type { ReadonlySignal } from "@preact/signals";

/** All that editing needs to know of the video. */
export interface Playhead {
  /** The frame on the screen. It changes in the same task as the picture, never ahead of it. */
  readonly frame: ReadonlySignal<number>;
  /** The frame that a seek or playback is heading for; equal to `frame` at rest. */
  readonly destination: ReadonlySignal<number>;
  readonly playing: ReadonlySignal<boolean>;
  seek(frame: number): void;
  /** Plays, forwards or backwards, and stops on exactly `to`. */
  play(to: number, from?: number): void;
  /** Stays on the frame that is on the screen. */
  pause(): void;
}
