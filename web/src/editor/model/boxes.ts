import type { Box } from "./types";

export interface Point {
  x: number;
  y: number;
}

export interface Size {
  width: number;
  height: number;
}

/** Which sides a drag holds: -1 is left or top, 1 is right or bottom, 0 is neither. */
export interface Handle {
  x: -1 | 0 | 1;
  y: -1 | 0 | 1;
}

const MIN_SIDE = 1; // source pixels

export function clamp(value: number, least: number, most: number): number {
  return Math.min(Math.max(value, least), most);
}

export function boxBetween(a: Point, b: Point): Box {
  return [Math.min(a.x, b.x), Math.min(a.y, b.y), Math.max(a.x, b.x), Math.max(a.y, b.y)];
}

export function centre([left, top, right, bottom]: Box): Point {
  return { x: (left + right) / 2, y: (top + bottom) / 2 };
}

export function area([left, top, right, bottom]: Box): number {
  return (right - left) * (bottom - top);
}

export function sharedArea(a: Box, b: Box): number {
  const side = (i: 0 | 1) => Math.max(Math.min(a[i + 2]!, b[i + 2]!) - Math.max(a[i], b[i]), 0);
  return side(0) * side(1);
}

/** Intersection over union. */
export function overlap(a: Box, b: Box): number {
  const shared = sharedArea(a, b);
  return shared / (area(a) + area(b) - shared);
}

/** Shifts a box by `by` source pixels. It stops at the picture's edge, and so keeps its size. */
export function moved([left, top, right, bottom]: Box, by: Point, { width, height }: Size): Box {
  const [x, y] = [clamp(by.x, -left, width - right), clamp(by.y, -top, height - bottom)];
  return [left + x, top + y, right + x, bottom + y];
}

/**
 * Shifts the sides that `handle` holds by `by` source pixels. A side pulled past its opposite swaps with it.
 */
export function resized([left, top, right, bottom]: Box, handle: Handle, by: Point): Box {
  return boxBetween(
    { x: left + (handle.x < 0 ? by.x : 0), y: top + (handle.y < 0 ? by.y : 0) },
    { x: right + (handle.x > 0 ? by.x : 0), y: bottom + (handle.y > 0 ? by.y : 0) },
  );
}

/**
 * The part of a box inside the picture, rounded to 0.01 pixel. Null if that is under a pixel wide or high.
 */
export function clipped(box: Box, { width, height }: Size): Box | null {
  const inside = box.map((side, i) => Math.round(clamp(side, 0, i % 2 ? height : width) * 100) / 100) as Box;
  return inside[2] - inside[0] >= MIN_SIDE && inside[3] - inside[1] >= MIN_SIDE ? inside : null;
}
