import type { Box, Track } from "../model/types";
import type { Workspace } from "../workspace";
import type { NextSteps, Prompt, Step, StepOf } from "./step";

/** What a handler's functions get. `track` is the track that the step is about. */
export interface StepContext<S extends Step> {
  work: Workspace;
  step: S;
  track: S extends { track: string } ? Track : undefined;
  /** Changes the current step without entering it again. */
  updateStep(change: Partial<S>): void;
  /** Ends the current step, for an answer that first waits for a dialog. */
  finish(): void;
  submit(): void;
}

/** How one kind of step behaves. */
export interface StepHandler<Kind extends Step["kind"]> {
  /** Called when the step becomes current. Seeks to its frame, or finishes it if there is nothing to ask. */
  enter?(context: StepContext<StepOf<Kind>>): NextSteps;
  /** Called when a path arrives, or the tracker stalls. */
  onPathUpdate?(context: StepContext<StepOf<Kind>>): NextSteps;
  /** Called when a box is drawn. Without it, the box becomes a key frame of the step's track. */
  drawn?(context: StepContext<StepOf<Kind>>, box: Box): NextSteps;
  prompt?(context: StepContext<StepOf<Kind>>): Prompt;
}
