import { signal } from "@preact/signals";
import { token } from "../session";

export interface Upload {
  projectId: string;
  file: File;
  options: Record<string, string>;
  /** The share of the file that has been sent, from 0 to 1. */
  sent: number;
  /** Set if it has ended without adding a video. */
  outcome?: { text: string; failed: boolean; mayRetry?: boolean };
}

/** Kept outside any page, so that uploads go on while the operator looks elsewhere. */
export const uploads = signal<Upload[]>([]);

/** The server answers a file that it has already with that video, which is how a repeat is known. */
const knownIds = new Set<string>();
let queue: Promise<unknown> = Promise.resolve();

addEventListener(
  "beforeunload",
  (event) => uploads.value.some((one) => !one.outcome) && event.preventDefault(),
);

export function dismiss(upload: Upload) {
  uploads.value = uploads.value.filter((other) => other !== upload);
}

/**
 * Queues an upload, and resolves when it has succeeded or failed. Files are sent one at a time, so that the
 * server can cut the first while the rest wait.
 */
export function enqueue(wanted: Omit<Upload, "sent">, present: { id: string }[]): Promise<unknown> {
  const upload: Upload = { ...wanted, sent: 0 };
  for (const { id } of present) knownIds.add(id);
  uploads.value = [...uploads.value, upload];
  return (queue = queue.then(() => send(upload)));
}

async function outcomeOf({ status, response }: XMLHttpRequest, file: File): Promise<Upload["outcome"]> {
  if (status === 202) {
    if (knownIds.has(response.id)) return { text: `It is here already, as ${response.name}.`, failed: false };
    return void knownIds.add(response.id);
  }
  if (status === 413) return { text: "The file is larger than this server allows.", failed: true };
  const said = response?.message ?? response?.detail;
  if (said) return { text: said, failed: true, mayRetry: status >= 500 };
  const isReadable = await file
    .slice(0, 1)
    .arrayBuffer()
    .then(
      () => true,
      () => false,
    );
  return isReadable
    ? { text: "The connection was cut before it had arrived.", failed: true, mayRetry: true }
    : { text: "It cannot be read. A folder must be zipped first.", failed: true };
}

/** Uses XMLHttpRequest, because `fetch` reports no upload progress. */
function send(upload: Upload): Promise<void> {
  const update = (change: Partial<Upload>) => {
    Object.assign(upload, change);
    uploads.value = [...uploads.value];
  };
  const query = new URLSearchParams({ ...upload.options, name: upload.file.name });
  const request = new XMLHttpRequest();
  request.open("POST", `/api/projects/${upload.projectId}/videos?${query}`);
  request.setRequestHeader("Authorization", `Bearer ${token.value}`);
  request.responseType = "json";
  request.upload.onprogress = (event) => update({ sent: event.loaded / event.total });
  return new Promise((resolve) => {
    request.onloadend = async () => {
      const outcome = await outcomeOf(request, upload.file);
      if (outcome) update({ outcome });
      else dismiss(upload);
      resolve();
    };
    request.send(upload.file);
  });
}
