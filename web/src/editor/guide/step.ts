import type { Box, Direction } from "../model/types";

/**
 * One question of the guide. Steps are plain values, so undo and a reload restore the guide's position.
 * Browsers keep them in drafts, so the kinds and field names must not change. `track` is a track's id.
 */
export type Step =
  /** Draw the next object. */
  | { kind: "find" }
  /** Keep a track of the previous segment? `proposal` is its id in `job.carry_over`. */
  | { kind: "carry"; proposal: string }
  /** Choose a new object's label. */
  | { kind: "label"; track: string }
  /** Does the object first appear on `frame`? */
  | { kind: "origin"; track: string; frame: number }
  /** Play to the next stop and check the box. `stop` is its frame; null until the tracker has answered. */
  | { kind: "follow"; track: string; direction: Direction; from: number; stop?: number | null }
  /** Check the box on one frame. */
  | { kind: "check"; track: string; frame: number; reason: "edge" | "doubt" }
  /** Find where the object appears or disappears, between the frames `seen` and `unseen`. */
  | { kind: "edge"; track: string; seen: number; unseen: number }
  /** Does it come back? It is not visible on frame `from`. If `carried`, it left in the previous segment. */
  | { kind: "away"; track: string; direction: Direction; from: number; gone: boolean; carried?: boolean }
  /** Set one attribute. `passes` counts the attributes that are done. */
  | { kind: "describe"; track: string; passes: number }
  /** Seek back to `frame`, without a question. */
  | { kind: "resume"; frame: number }
  /** The guide is paused while the person edits by hand. */
  | { kind: "detour" }
  /** Watch the whole result once. */
  | { kind: "watch"; started: boolean }
  /** Check the least confident frames. `shown` counts those that are done. */
  | { kind: "doubts"; shown: number }
  | { kind: "submit" };

export type StepOf<Kind> = Extract<Step, { kind: Kind }>;

/** The steps that replace the current one. An empty list finishes it, and undefined keeps it. */
export type NextSteps = Step[] | undefined | void;

export interface Answer {
  label: string;
  key?: string;
  primary?: boolean;
  chosen?: boolean;
  /** It counts during playback too. Other answers count only while the video is still. */
  anytime?: boolean;
  run(): NextSteps;
}

export interface Prompt {
  title: string;
  hint?: string;
  answers: Answer[];
  /** Where the object was last seen, to help find it. */
  marker?: Box;
}

export const FINISH_KEY = "Ctrl+Enter"; // not Enter, which people press in a rhythm
