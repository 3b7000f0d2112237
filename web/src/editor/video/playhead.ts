import type { ReadonlySignal, Signal } from "@preact/signals";

/** The part of a player that editing uses. */
export interface Playhead {
  /** The frame on the screen. It changes in the same task as the picture, never ahead of it. */
  readonly frame: ReadonlySignal<number>;
  /** The frame that a seek or playback is heading for; equal to `frame` at rest. */
  readonly destination: ReadonlySignal<number>;
  readonly playing: ReadonlySignal<boolean>;
  /** `prefetch` also decodes the frames around it, for a person who may step on. It is the default. */
  seek(frame: number, prefetch?: boolean): void;
  /** Plays, forwards or backwards, and stops on exactly `to`. */
  play(to: number, from?: number): void;
  /** Stays on the frame that is on the screen. */
  pause(): void;
}

/** The frame that a step starts from: the shown one during playback, and otherwise the last one sought. */
export function intendedFrame({ playing, frame, destination }: Playhead): number {
  return (playing.value ? frame : destination).value;
}

/** Seeks by a number of frames. Five quick presses go five frames, even if decoding lags. */
export function stepBy(playhead: Playhead, frames: number): void {
  playhead.seek(intendedFrame(playhead) + frames);
}

export const SPEEDS = [0.25, 0.5, 1, 2, 4];

export function shiftSpeed(speed: Signal<number>, notches: number): void {
  speed.value = SPEEDS[SPEEDS.indexOf(speed.value) + notches] ?? speed.value;
}
