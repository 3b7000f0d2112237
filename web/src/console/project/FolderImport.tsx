import { useRef, useState } from "preact/hooks";
import { body, errorMessage, type Schemas } from "../../api/client";
import { formatList, pluralize } from "../../ui/format";
import { DialogButton } from "../forms";
import { Section } from "../layout";
import { Problem } from "../Loaded";
import { inProject } from "../params";
import { useApiQuery } from "../queries";
import { api } from "../session";
import { Notes } from "../video/Exports";
import { ImportFields, sendImport, type Field, type Import, inFormWords } from "../video/importing";

const NAMES_SHOWN = 5;

interface Sent {
  video: Schemas["VideoFiles"];
  view?: Import;
  problem?: string;
}

/** Imports each file of a folder into the video whose name it has. */
export function FolderImport({ projectId }: { projectId: string }) {
  const input = useRef<HTMLInputElement>(null);
  const [sent, setSent] = useState<Sent[]>([]);
  const [unmatched, setUnmatched] = useState<string[]>([]);

  async function send(field: Field, cancelled: AbortSignal) {
    const files = [...input.current!.files!];
    const paths = files.map((file) => file.webkitRelativePath.replace(/^[^/]*\//, ""));
    const match = await body(
      api.POST("/api/projects/{project_id}/import-matches", { ...inProject(projectId), body: { paths } }),
    );
    if (!match.videos.length) throw new Error("No file or folder in it has the name of a video.");
    setSent([]);
    setUnmatched(match.unmatched.map((index) => paths[index]!));
    for (const video of match.videos) {
      if (cancelled.aborted) break;
      const own = video.files.map((index) => files[index]!);
      const result = await sendImport(video.video_id, own, field).then(
        (view) => ({ view }),
        (error) => ({ problem: errorMessage(error) }),
      );
      setSent((before) => [...before, { video, ...result }]);
    }
  }

  const button = (
    <DialogButton
      button="Import a folder"
      title="Import for many videos"
      action="Import"
      wide
      onSubmit={send}
    >
      <label>
        A folder in which each video’s file, zip or folder has its name, as clip.txt has for clip.mp4
        <input ref={input} type="file" required {...{ webkitdirectory: true }} />
      </label>
      <ImportFields />
    </DialogButton>
  );
  const more = unmatched.length > NAMES_SHOWN ? [`${unmatched.length - NAMES_SHOWN} more`] : [];
  return (
    <Section title="Annotations and detections from other tools" actions={button}>
      {unmatched.length > 0 && (
        <Problem
          text={`No video has the name of ${formatList([...unmatched.slice(0, NAMES_SHOWN), ...more])}.`}
        />
      )}
      {sent.length > 0 && (
        <ul class="rows">
          {sent.map(({ video, view, problem }) => (
            <li key={view?.id ?? video.video_id}>
              <a href={`#/videos/${video.video_id}`}>{video.video_name}</a>
              {view ? <Outcome begun={view} /> : <Problem text={problem} />}
            </li>
          ))}
        </ul>
      )}
    </Section>
  );
}

function Outcome({ begun }: { begun: Import }) {
  const { data: view = begun } = useApiQuery(
    "/api/imports/{import_id}",
    { params: { path: { import_id: begun.id } } },
    { refetchInterval: ({ state }) => state.data?.state === "reading" && 2000 },
  );
  if (view.state === "reading") return <progress aria-label="Reading" />;
  return (
    <div>
      {view.error ? (
        <Problem text={inFormWords(view.error)} />
      ) : (
        `Imported into ${pluralize(view.segments, "segment")}`
      )}
      <Notes notes={view.notes.map(inFormWords)} />
    </div>
  );
}
