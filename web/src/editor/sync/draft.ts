import { storage } from "../../api/storage";
import type { Step } from "../guide/step";
import type { Unsaved } from "./merge";

const VERSION = 1;

/** What the browser keeps of a job: edits that the server may lack, the guide's place, and what is locked or hidden. */
export interface Draft {
  edits: Unsaved[];
  agenda: readonly Step[];
  offered: string[];
  locked?: readonly string[];
  hidden?: readonly string[];
}

export interface DraftStore {
  read(): Draft | null;
  /** Returns whether it was stored. */
  write(draft: Draft | null): boolean;
}

export function draftStore(jobId: string): DraftStore {
  const key = `keytrack.draft.${VERSION}.${jobId}`;
  return {
    read: () => JSON.parse(storage.get(key) ?? "null"),
    write: (draft) => storage.set(key, draft && JSON.stringify(draft)),
  };
}
