import type { Box, Direction, Question, Sighting } from "../model/types";
import type { IconName } from "../panels/Icon";

/** A step whose crops lie over the video, for as long as the playhead rests on frame `at`. */
export interface Covering {
  at?: number | null;
}

/**
 * One question of the guide. Steps are plain values, so undo and a reload restore the guide's position.
 * Browsers keep them in drafts, so the kinds and field names must not change. `track` is a track's id.
 */
export type Step =
  /** Look for objects that have no box. */
  | { kind: "find" }
  /** Keep a track of the previous segment? `proposal` is its id in `job.carry_over`. */
  | { kind: "carry"; proposal: string }
  /** Choose a new object's label. */
  | { kind: "label"; track: string }
  /** Show the sheet of each unchecked track. */
  | { kind: "unchecked" }
  /** Do the boxes on a track's crops fit? */
  | ({ kind: "sheet"; track: string } & Covering)
  /** Answer yes or no from one or two pictures. */
  | ({ kind: "question"; question: Question } & Covering)
  /** Does the object first appear on `frame`? */
  | { kind: "origin"; track: string; frame: number }
  /** Play to the next stop and check the box. `stop` is its frame. */
  | { kind: "follow"; track: string; direction: Direction; from: number; stop?: number | null }
  /** Check the box on one frame. */
  | { kind: "check"; track: string; frame: number; reason: "edge" | "doubt" }
  /** Find where the object appears or disappears, between the frames `seen` and `unseen`. */
  | { kind: "edge"; track: string; seen: number; unseen: number }
  /** Does it come back? It is not visible on frame `from`. If `carried`, it left in the previous segment. */
  | { kind: "away"; track: string; direction: Direction; from: number; gone: boolean; carried?: boolean }
  /** Set one attribute, on the sheet if there is an `at`. `passes` counts the attributes that are done. */
  | ({ kind: "describe"; track: string; passes: number } & Covering)
  /** Seek back to `frame`, without a question. */
  | { kind: "resume"; frame: number }
  /** The guide is paused while the person edits by hand. */
  | { kind: "detour" }
  /** Watch the result once, to its end. */
  | { kind: "watch"; started: boolean; from?: number }
  /** Check the riskiest frames of all tracks. */
  | ({ kind: "doubts"; crops?: Sighting[] } & Covering)
  | { kind: "submit" };

export type StepOf<Kind> = Extract<Step, { kind: Kind }>;

/** The steps that replace the current one. An empty list finishes it, and undefined keeps it. */
export type NextSteps = Step[] | undefined | void;

export interface Answer {
  label: string;
  key?: string;
  icon?: IconName;
  /** It begins a group of answers, which has this name. */
  heading?: string;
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
  /** How much is left. */
  note?: string;
  /** A place on the video that the question is about. */
  marker?: { box: Box; text: string };
}

export const FINISH_KEY = "Ctrl+Enter"; // not Enter, which people press in a rhythm
