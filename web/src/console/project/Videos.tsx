import { useRef, useState } from "preact/hooks";
import { NumberField } from "../forms";
import { Section } from "../layout";
import { Loaded } from "../Loaded";
import { inProject } from "../params";
import { refetch, useApiQuery } from "../queries";
import { AnnotateButton, isUnfinished } from "../video/AnnotateButton";
import { Progress, pollInterval } from "../video/Progress";
import { enqueue, dismiss, uploads } from "./uploads";

export function Videos({ projectId }: { projectId: string }) {
  const path = "/api/projects/{project_id}/videos";
  const videos = useApiQuery(path, inProject(projectId), {
    refetchInterval: ({ state: { data } }) => (data?.length ? Math.min(...data.map(pollInterval)) : 1000),
  });
  return (
    <Section title="Videos">
      <DropZone onFile={(file, options) => enqueue(projectId, file, options).then(() => refetch(path))} />
      <Loaded from={videos}>
        {(list) => (
          <ul class="rows">
            {list.map((video) => (
              <li key={video.id}>
                <a href={`#/videos/${video.id}`}>{video.name}</a>
                <Progress video={video} />
                <span class="line next">
                  {isUnfinished(video) ? (
                    <AnnotateButton video={video} />
                  ) : (
                    video.finished_segments > 0 && (
                      <a class="button" href={`#/videos/${video.id}/review`}>
                        Review
                      </a>
                    )
                  )}
                </span>
              </li>
            ))}
            <Uploading projectId={projectId} />
          </ul>
        )}
      </Loaded>
    </Section>
  );
}

function Uploading({ projectId }: { projectId: string }) {
  const here = uploads.value.filter((upload) => upload.projectId === projectId);
  return (
    <>
      {here.map((upload) => (
        <li>
          <span>{upload.file.name}</span>
          {upload.problem ? (
            <>
              <span class="problem" role="alert">
                {upload.problem}
              </span>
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
    </>
  );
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
