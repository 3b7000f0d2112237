import type { ReadonlySignal, Signal } from "@preact/signals";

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

/** Where the person takes the video to be: at rest, that is the frame which they last asked for. */
export function intendedFrame({ playing, frame, destination }: Playhead): number {
  return (playing.value ? frame : destination).value;
}

/** Steps add up, so five quick presses go five frames even if the picture is behind. */
export function stepBy(playhead: Playhead, frames: number): void {
  playhead.seek(intendedFrame(playhead) + frames);
}

export const SPEEDS = [0.25, 0.5, 1, 2, 4];

export function shiftSpeed(speed: Signal<number>, notches: number): void {
  speed.value = SPEEDS[SPEEDS.indexOf(speed.value) + notches] ?? speed.value;
}
