import type { Schemas } from "../../api/client";

export type Measure = keyof typeof MEASURES;
export type Person = Schemas["PersonFigures"];

const number = (digits: number) => new Intl.NumberFormat("en", { maximumFractionDigits: digits }).format;
const share = new Intl.NumberFormat("en", { style: "percent" }).format;

/** The figures that are listed and can be plotted, by their field. */
export const MEASURES = {
  segments: { name: "Segments", format: number(1) },
  hours: { name: "Hours", format: number(2) },
  segments_per_hour: { name: "Segments an hour", format: number(1) },
  boxes_per_hour: { name: "Boxes an hour", format: number(0) },
  sent_back_share: { name: "Sent back", format: share },
  gold_score: { name: "Gold score", format: share },
  corrections: { name: "Corrections", format: number(1) },
};
