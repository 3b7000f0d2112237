import type { Point, Size } from "../model/boxes";
import type { Box } from "../model/types";
import { placeTag, TAG_HEIGHT } from "./tags";

export interface BoxStyle {
  colour: string;
  alpha?: number;
  /** Provisional. */
  dashed?: boolean;
  /** Occluded. */
  crossed?: boolean;
  bold?: boolean;
}

/** An object's name, to be drawn beside its box. */
export interface NameTag {
  box: Box;
  name: string;
  number: number;
  boxStyle: BoxStyle;
  highlighted: boolean;
}

// With more boxes on a frame, names would hide the picture, and then even numbers would.
const MAX_NAMES = 10;
const MAX_NUMBERS = 80;

const DARK = "#0b0d12";
const HANDLE = 7;
const SMALL_BOX = 26; // below this, handles move outwards so that they do not cover the object
const HATCH = 12;

/** Draws the overlay's shapes, in the stage's CSS pixels. The constructor clears the canvas. */
export class OverlayPainter {
  private tagged: Box[] = [];

  constructor(
    private context: CanvasRenderingContext2D,
    private stage: Size,
  ) {
    const { canvas } = context;
    const [width, height] = [
      Math.round(stage.width * devicePixelRatio),
      Math.round(stage.height * devicePixelRatio),
    ];
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
    context.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
    context.clearRect(0, 0, stage.width + 1, stage.height + 1);
    context.font = "600 11px system-ui, sans-serif";
    context.textBaseline = "middle";
  }

  /** Outlines a box. A dark edge keeps the line visible on any picture. */
  box([left, top, right, bottom]: Box, boxStyle: BoxStyle): void {
    const width = boxStyle.bold ? 2.5 : 2;
    this.style("#0006", width + 2, boxStyle.alpha).strokeRect(left, top, right - left, bottom - top);
    const context = this.style(boxStyle.colour, width, boxStyle.alpha, boxStyle.dashed ? [6, 4] : []);
    context.strokeRect(left, top, right - left, bottom - top);
    if (boxStyle.crossed) {
      this.style(boxStyle.colour, 1, (boxStyle.alpha ?? 1) * 0.6);
      this.lines([left, top, right, bottom], [left, bottom, right, top]);
    }
  }

  /** Darkens what lies in these boxes, so that an object with none stands out. */
  dim(boxes: Box[]): void {
    const context = this.style(DARK, 1, 0.5);
    context.beginPath();
    for (const [left, top, right, bottom] of boxes) context.rect(left, top, right - left, bottom - top);
    context.fill();
  }

  /** Draws a tag where it covers no earlier one. Returns false if there is no such place. */
  tag(box: Box, text: string, boxStyle: BoxStyle): boolean {
    const [left, top, right, bottom] = box;
    if (right < 0 || bottom < 0 || left > this.stage.width || top > this.stage.height) return false;
    const context = this.style(boxStyle.colour, 1, boxStyle.alpha);
    const width = context.measureText(text).width + 10;
    const place = placeTag(box, width, boxStyle.bold ? HANDLE : 1, this.stage, this.tagged);
    if (!place) return false;
    this.tagged.push(place);
    context.fillRect(place[0], place[1], width, TAG_HEIGHT);
    context.fillStyle = DARK;
    context.fillText(text, place[0] + 5, place[1] + TAG_HEIGHT / 2 + 0.5);
    return true;
  }

  /**
   * Call it after the boxes, so that none crosses a tag. Highlighted objects get their places first. In a
   * crowd the others show only their numbers.
   */
  nameTags(tags: readonly NameTag[]): void {
    const ordered = tags.toSorted((a, b) => Number(b.highlighted) - Number(a.highlighted));
    for (const { box, name, number, boxStyle, highlighted } of ordered) {
      const named = (highlighted || tags.length <= MAX_NAMES) && this.tag(box, name, boxStyle);
      if (!named && (highlighted || tags.length <= MAX_NUMBERS)) this.tag(box, String(number), boxStyle);
    }
  }

  handles([left, top, right, bottom]: Box, boxStyle: BoxStyle): void {
    const context = this.style(DARK, 1);
    context.fillStyle = boxStyle.colour;
    const stops = (near: number, far: number) => {
      const out = far - near < SMALL_BOX ? HANDLE / 2 : 0;
      return [near - out, (near + far) / 2, far + out].map((at) => at - HANDLE / 2);
    };
    stops(left, right).forEach((x, column) =>
      stops(top, bottom).forEach((y, row) => {
        if (column === 1 && row === 1) return;
        context.fillRect(x, y, HANDLE, HANDLE);
        context.strokeRect(x, y, HANDLE, HANDLE);
      }),
    );
  }

  answer(box: Box, text: string): void {
    const [left, top, right, bottom] = box;
    this.style("#ffffff30", 1).fillRect(left, top, right - left, bottom - top);
    this.corners(box, text);
  }

  /** Marks only the corners of an area, so that it is not taken for an object's box. */
  corners([left, top, right, bottom]: Box, text: string): void {
    const arm = Math.min(8, (right - left) / 3, (bottom - top) / 3);
    const arms = [left, right].flatMap((x) =>
      [top, bottom].flatMap((y): Box[] => [
        [x, y, x + (x === left ? arm : -arm), y],
        [x, y, x, y + (y === top ? arm : -arm)],
      ]),
    );
    this.style("#000a", 3.5);
    this.lines(...arms);
    this.style("#fff", 1.5);
    this.lines(...arms);
    this.outlinedText(text, left, bottom + 10);
  }

  crosshair({ x, y }: Point): void {
    const cross: Box[] = [
      [0, y, this.stage.width, y],
      [x, 0, x, this.stage.height],
    ];
    this.style("#0005", 1);
    this.lines(...cross);
    this.style("#fffb", 1, 1, [4, 4]);
    this.lines(...cross);
  }

  ignored([left, top, right, bottom]: Box): void {
    const context = this.style("#0b0d1288", 1);
    context.fillRect(left, top, right - left, bottom - top);
    context.save();
    context.beginPath();
    context.rect(left, top, right - left, bottom - top);
    context.clip();
    this.style("#fff4", 1);
    const { width, height } = this.stage;
    const starts = Array.from({ length: (width + height) / HATCH + 1 }, (_, i) => i * HATCH);
    this.lines(...starts.map((x): Box => [x, 0, x - height, height]));
    this.outlinedText("ignore", Math.max(left, 0) + 6, Math.max(top, 0) + 12);
    context.restore();
  }

  private outlinedText(text: string, x: number, y: number): void {
    const context = this.style("#000b", 3);
    context.strokeText(text, x, y);
    context.fillStyle = "#fff";
    context.fillText(text, x, y);
  }

  private lines(...lines: Box[]): void {
    this.context.beginPath();
    for (const [x0, y0, x1, y1] of lines) {
      this.context.moveTo(x0, y0);
      this.context.lineTo(x1, y1);
    }
    this.context.stroke();
  }

  private style(colour: string, lineWidth: number, globalAlpha = 1, dash: number[] = []) {
    this.context.setLineDash(dash);
    return Object.assign(this.context, { strokeStyle: colour, fillStyle: colour, lineWidth, globalAlpha });
  }
}
