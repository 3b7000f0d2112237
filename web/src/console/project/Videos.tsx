import { useRef, useState } from "preact/hooks";
import { NumberField } from "../forms";
import { Section } from "../layout";
import { Loaded } from "../Loaded";
import { inProject } from "../params";
import { refetch, useApiQuery } from "../queries";
import { Annotate, isUnfinished } from "../video/Annotate";
import { Progress, refreshPause } from "../video/Progress";
import { enqueue, forget, uploads } from "./uploads";

export function Videos({ projectId }: { projectId: string }) {
  const path = "/api/projects/{project_id}/videos";
  const videos = useApiQuery(path, inProject(projectId), {
    refetchInterval: ({ state: { data } }) => (data?.length ? Math.min(...data.map(refreshPause)) : 1000),
  });
  return (
    <Section title="Videos">
      <Drop onFile={(file, options) => enqueue(projectId, file, options).then(() => refetch(path))} />
      <Loaded from={videos}>
        {(list) => (
          <ul class="rows">
            {list.map((video) => (
              <li key={video.id}>
                <a href={`#/videos/${video.id}`}>{video.name}</a>
                <Progress video={video} />
                <span class="line next">
                  {isUnfinished(video) ? (
                    <Annotate video={video} />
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
              <button class="quiet" onClick={() => forget(upload)}>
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

function Drop({ onFile }: { onFile: (file: File, options: Record<string, string>) => void }) {
  const form = useRef<HTMLFormElement>(null);
  const [over, setOver] = useState(false);

  function take(files: FileList | null | undefined) {
    const given = [...new FormData(form.current!)].filter(([, value]) => value !== "");
    for (const file of files ?? []) onFile(file, Object.fromEntries(given) as Record<string, string>);
  }

  return (
    <form ref={form} onSubmit={(event) => event.preventDefault()}>
      <label
        class={over ? "drop over" : "drop"}
        onDragOver={(event) => (event.preventDefault(), setOver(true))}
        onDragLeave={() => setOver(false)}
        onDrop={(event) => (event.preventDefault(), setOver(false), take(event.dataTransfer?.files))}
      >
        <strong>Add videos</strong>
        <span class="muted">Drop them here, or click to choose. A zip of images works too.</span>
        <input
          type="file"
          multiple
          onChange={({ currentTarget: input }) => (take(input.files), (input.value = ""))}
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
