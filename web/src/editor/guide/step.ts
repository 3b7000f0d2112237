import type { Box, Direction, Track } from "../model/types";
import type { Workspace } from "../workspace";

/** One thing to ask. Steps are plain values, so undo and a reload bring the guide back to its place. */
export type Step =
  | { kind: "find" }
  | { kind: "carry"; proposal: string }
  | { kind: "label"; track: string }
  | { kind: "origin"; track: string; frame: number }
  /** `stop` is the frame being played to; null while that depends on the tracker's answer. */
  | { kind: "follow"; track: string; direction: Direction; from: number; stop?: number | null }
  | { kind: "check"; track: string; frame: number; reason: "edge" | "doubt" }
  | { kind: "edge"; track: string; seen: number; unseen: number }
  /** The object is known not to be visible on frame `from`. If `carried`, it vanished in the previous segment. */
  | { kind: "away"; track: string; direction: Direction; from: number; gone: boolean; carried?: boolean }
  | { kind: "describe"; track: string; passes: number }
  | { kind: "resume"; frame: number }
  | { kind: "detour" }
  | { kind: "watch"; started: boolean }
  | { kind: "doubts"; shown: number }
  | { kind: "submit" };

export type StepOf<Kind> = Extract<Step, { kind: Kind }>;

/** The steps that take the current one's place; none to finish it. Undefined stays on it. */
export type Next = Step[] | undefined | void;

export interface Answer {
  label: string;
  key?: string;
  primary?: boolean;
  chosen?: boolean;
  /** Most answers judge a picture, and count only while it is still. */
  anytime?: boolean;
  run(): Next;
}

export interface Prompt {
  title: string;
  hint?: string;
  answers: Answer[];
  /** Where the object was last seen, to help find it. */
  marker?: Box;
}

export interface Scene<S extends Step> {
  work: Workspace;
  step: S;
  track: S extends { track: string } ? Track : undefined;
  /** Changes the current step without entering it again. */
  amend(change: Partial<S>): void;
  /** Ends the current step, for an answer that first waits for a dialog. */
  finish(): void;
  submit(): void;
}

/** How one kind of step behaves. */
export interface Script<Kind extends Step["kind"]> {
  /** Takes the playhead to the question, or hands on at once if there is nothing to ask. */
  enter?(scene: Scene<StepOf<Kind>>): Next;
  /** A path has arrived, or the tracker has fallen silent. */
  tracked?(scene: Scene<StepOf<Kind>>): Next;
  drawn?(scene: Scene<StepOf<Kind>>, box: Box): Next;
  prompt?(scene: Scene<StepOf<Kind>>): Prompt;
}

export const FINISH = "Ctrl+Enter"; // not Enter, which people press in a rhythm
