import type { Schemas } from "../../api/client";

/** What a project's tabs get: the project, and a function that saves a change to it. */
export interface ProjectProps {
  project: Schemas["ProjectView"];
  change(change: Schemas["ProjectChange"]): Promise<unknown>;
}
