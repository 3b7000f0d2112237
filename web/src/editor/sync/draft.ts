import { storage } from "../../api/storage";
import type { Step } from "../guide/step";
import type { UnsavedEdit } from "./merge";

const VERSION = 1;

/**
 * What the browser keeps of a job: edits that the server may lack, the guide's steps, and what is locked or
 * hidden. Stored drafts hold unsent work, so these field names, and those in `UnsavedEdit` and `Step`, must
 * not change.
 */
export interface Draft {
  edits: UnsavedEdit[];
  /** The guide's steps. */
  agenda: readonly Step[];
  offered: string[];
  locked?: readonly string[];
  hidden?: readonly string[];
}

export interface DraftStore {
  read(): Draft | null;
  /** Stores a draft, or removes it for null. Returns whether it will outlast the tab. */
  write(draft: Draft | null): boolean;
}

export function draftStore(jobId: string): DraftStore {
  const key = `keytrack.draft.${VERSION}.${jobId}`;
  return {
    read: () => JSON.parse(storage.get(key) ?? "null"),
    write: (draft) => storage.set(key, draft && JSON.stringify(draft)),
  };
}
