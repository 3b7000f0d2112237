import { useRef, useState } from "preact/hooks";
import { NumberField } from "../forms";
import { Section } from "../layout";
import { Loaded } from "../Loaded";
import { inProject } from "../params";
import { refetch, useApiQuery } from "../queries";
import { pollInterval } from "../video/Progress";
import { dismiss, enqueue, type Upload, uploads } from "./uploads";
import { VideoList } from "./VideoList";

export function Videos({ projectId }: { projectId: string }) {
  const path = "/api/projects/{project_id}/videos";
  const videos = useApiQuery(path, inProject(projectId), {
    refetchInterval: ({ state: { data } }) => (data?.length ? Math.min(...data.map(pollInterval)) : 1000),
  });
  const add = (file: File, options: Record<string, string>) =>
    enqueue({ projectId, file, options }, videos.data ?? []).then(() => refetch(path));
  return (
    <Section title="Videos">
      {videos.data?.length === 0 && (
        <p>
          <b>Next, add a video.</b> It is cut into segments of about ten seconds. Annotate the first, and
          keytrack can learn from it to propose the rest.
        </p>
      )}
      <DropZone onFile={add} />
      <Uploading projectId={projectId} retry={({ file, options }) => add(file, options)} />
      <Loaded from={videos}>{(list) => <VideoList videos={list} />}</Loaded>
    </Section>
  );
}

function Uploading({ projectId, retry }: { projectId: string; retry(upload: Upload): void }) {
  const here = uploads.value.filter((upload) => upload.projectId === projectId);
  return here.length ? (
    <ul class="rows">
      {here.map((upload) => (
        <li>
          <span>{upload.file.name}</span>
          {upload.outcome ? (
            <>
              <span class={upload.outcome.failed ? "problem" : "muted"} role="alert">
                {upload.outcome.text}
              </span>
              {upload.outcome.mayRetry && (
                <button onClick={() => (dismiss(upload), retry(upload))}>Try again</button>
              )}
              <button class="quiet" onClick={() => dismiss(upload)}>
                Dismiss
              </button>
            </>
          ) : (
            <label class="progress">
              Uploading <progress value={upload.sent} />
            </label>
          )}
        </li>
      ))}
    </ul>
  ) : null;
}

function DropZone({ onFile }: { onFile: (file: File, options: Record<string, string>) => void }) {
  const form = useRef<HTMLFormElement>(null);
  const [over, setOver] = useState(false);

  function addFiles(files: FileList | null | undefined) {
    const given = [...new FormData(form.current!)].filter(([, value]) => value !== "");
    for (const file of files ?? []) onFile(file, Object.fromEntries(given) as Record<string, string>);
  }

  return (
    <form ref={form} onSubmit={(event) => event.preventDefault()}>
      <label
        class={over ? "drop over" : "drop"}
        onDragOver={(event) => (event.preventDefault(), setOver(true))}
        onDragLeave={() => setOver(false)}
        onDrop={(event) => (event.preventDefault(), setOver(false), addFiles(event.dataTransfer?.files))}
      >
        <strong>Add videos</strong>
        <span class="muted">Drop them here, or click to choose. A zip of images works too.</span>
        <input
          type="file"
          multiple
          onChange={({ currentTarget: input }) => (addFiles(input.files), (input.value = ""))}
        />
      </label>
      <details>
        <summary>How to cut them</summary>
        <div class="fields">
          <NumberField label="Segment, in seconds" name="segment_seconds" step="any" placeholder="10" />
          <NumberField label="Overlap, in seconds" name="overlap_seconds" step="any" placeholder="1" />
          <NumberField label="First frame" name="first_frame" placeholder="0" />
          <NumberField label="Last frame" name="last_frame" placeholder="the end" />
        </div>
      </details>
    </form>
  );
}
