import { signal } from "@preact/signals";
import { token } from "../session";

export interface Upload {
  projectId: string;
  file: File;
  /** The share of the file that has been sent, from 0 to 1. */
  sent: number;
  problem?: string;
}

/** Kept outside any page, so that uploads go on while the operator looks elsewhere. */
export const uploads = signal<Upload[]>([]);

let queue: Promise<unknown> = Promise.resolve();

addEventListener(
  "beforeunload",
  (event) => uploads.value.some((one) => !one.problem) && event.preventDefault(),
);

export function dismiss(upload: Upload) {
  uploads.value = uploads.value.filter((other) => other !== upload);
}

/**
 * Queues an upload, and resolves when it has succeeded or failed. Files are sent one at a time, so that the
 * server can cut the first while the rest wait.
 */
export function enqueue(projectId: string, file: File, options: Record<string, string>): Promise<unknown> {
  const upload: Upload = { projectId, file, sent: 0 };
  uploads.value = [...uploads.value, upload];
  return (queue = queue.then(() => send(upload, options)));
}

/** Uses XMLHttpRequest, because `fetch` reports no upload progress. */
function send(upload: Upload, options: Record<string, string>): Promise<void> {
  const update = (change: Partial<Upload>) => {
    Object.assign(upload, change);
    uploads.value = [...uploads.value];
  };
  const query = new URLSearchParams({ ...options, name: upload.file.name });
  const request = new XMLHttpRequest();
  request.open("POST", `/api/projects/${upload.projectId}/videos?${query}`);
  request.setRequestHeader("Authorization", `Bearer ${token.value}`);
  request.responseType = "json";
  request.upload.onprogress = (event) => update({ sent: event.loaded / event.total });
  return new Promise((resolve) => {
    request.onloadend = () => {
      if (request.status === 202) dismiss(upload);
      else if (request.status === 413) update({ problem: "The file is larger than this server allows." });
      else
        update({
          problem: request.response?.detail ?? "It could not be sent. A folder must be zipped first.",
        });
      resolve();
    };
    request.send(upload.file);
  });
}
