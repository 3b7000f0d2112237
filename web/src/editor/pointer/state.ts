import type { Signal } from "@preact/signals";
import type { Handle, Point } from "../model/boxes";
import type { Box, Track } from "../model/types";
import type { Workspace } from "../workspace";

/** A pointer event, in the stage's CSS pixels. */
export interface Pointer extends Point {
  /** The middle or right button, or Alt. */
  pan?: boolean;
  shift?: boolean;
}

/**
 * What the states share. They change tracks only through `clicked`, `drawn` and `placed`, when a gesture
 * ends.
 */
export interface PointerContext {
  work: Workspace;
  /** The box being drawn or dragged, and the track whose box it will replace. */
  preview: Signal<{ box: Box; track: Track | undefined } | null>;
  clicked(track: Track | undefined): void;
  drawn(box: Box): void;
  placed(track: Track, box: Box): void;
  /** The track that a drawn box would belong to, if not to a new one. */
  drawsFor(): Track | undefined;
  /** The state to return to when a gesture ends. */
  idle(pointer: Pointer): PointerState;
}

/** Each method returns the next state. An event that a state has no method for changes nothing. */
export interface PointerState {
  cursor: string;
  down?(pointer: Pointer): PointerState;
  move?(pointer: Pointer): PointerState;
  up?(pointer: Pointer): PointerState;
  hovered?: Track | undefined;
}

export function isBody(handle: Handle): boolean {
  return !handle.x && !handle.y;
}

export function cursorFor(handle: Handle): string {
  if (isBody(handle)) return "move";
  return `${["n", "", "s"][handle.y + 1]}${["w", "", "e"][handle.x + 1]}-resize`;
}
