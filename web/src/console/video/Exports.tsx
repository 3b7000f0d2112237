import { useEffect, useState } from "preact/hooks";
import { body, type Schemas } from "../../api/client";
import { Form } from "../../ui/Form";
import { formatDateTime } from "../../ui/format";
import { AsyncButton, NumberField } from "../forms";
import { Section } from "../layout";
import { Loaded } from "../Loaded";
import { inProject, inVideo } from "../params";
import { refetch, useApiQuery } from "../queries";
import { api } from "../session";
import type { Video } from "./types";
import "./exports.css";

type Export = Schemas["ExportView"];
type Project = Schemas["ProjectView"];

const EXPORTS = "/api/projects/{project_id}/exports";
const GAPS_SHOWN = 8;

const inExport = (export_id: string) => ({ params: { path: { export_id } } });

async function download(view: Pick<Export, "id">) {
  const link = await body(api.POST("/api/exports/{export_id}/link", inExport(view.id)));
  Object.assign(document.createElement("a"), { href: link.url, download: "" }).click();
}

/** The exports of one video, or of the whole project. One that is started here downloads when it is ready. */
export function Exports({ project, video }: { project: Project; video?: Video }) {
  const formats = useApiQuery("/api/formats");
  const [awaited, setAwaited] = useState<string[]>([]);
  const params = { path: { project_id: project.id }, query: { video_id: video?.id } };
  const exports = useApiQuery(
    EXPORTS,
    { params },
    {
      refetchInterval: ({ state }) => !!state.data?.some((view) => view.state === "writing") && 500,
    },
  );
  useEffect(() => {
    const ready = exports.data?.find((view) => view.state === "ready" && awaited.includes(view.id));
    if (!ready) return;
    setAwaited(awaited.filter((id) => id !== ready.id));
    download(ready).catch(() => {}); // Its row's Save button tries again, and shows the error.
  }, [exports.data, awaited]);

  async function start(wanted: Schemas["NewExport"]) {
    const view = await body(
      video
        ? api.POST("/api/videos/{video_id}/exports", { ...inVideo(video.id), body: wanted })
        : api.POST(EXPORTS, { ...inProject(project.id), body: wanted }),
    );
    setAwaited((ids) => [...ids, view.id]);
    refetch(EXPORTS);
  }

  const titleOf = (name: string) => formats.data?.find((format) => format.name === name)?.title ?? name;
  return (
    <Section title={video ? "Export" : "Export all videos"}>
      <Loaded from={formats}>
        {(all) => (
          <ExportForm formats={all.filter((format) => format.writes)} project={project} onStart={start} />
        )}
      </Loaded>
      <Loaded from={exports}>
        {(views) =>
          views.length > 0 && (
            <ul class="rows">
              {views.map((view) => (
                <Row key={view.id} view={view as Export} title={titleOf(view.format)} />
              ))}
            </ul>
          )
        }
      </Loaded>
    </Section>
  );
}

function ExportForm(props: {
  formats: Schemas["FormatView"][];
  project: Project;
  onStart(wanted: Schemas["NewExport"]): Promise<unknown>;
}) {
  const { formats, project } = props;
  const [format, setFormat] = useState(formats[0]!);

  async function submit(field: (name: string) => string) {
    const labels = project.labels.filter((label) => field(`label-${label.id}`)).map((label) => label.name);
    if (project.labels.length && !labels.length) throw new Error("Tick at least one label.");
    const share = (name: string) => (field(name) ? Number(field(name)) / 100 : undefined);
    await props.onStart({
      format: format.name,
      every: Number(field("every")),
      scale: Number(field("scale")),
      labels: labels.length < project.labels.length ? labels : [],
      pictures: !!field("pictures"),
      proposals: !!field("proposals"),
      validation: share("validation"),
      differ: share("differ"),
    });
  }

  return (
    <div class="export">
      <Form action="Download tracks" onSubmit={submit}>
        <div class="line">
          <select
            aria-label="Format"
            value={format.name}
            onChange={(event) => setFormat(formats[event.currentTarget.selectedIndex]!)}
          >
            {formats.map(({ name, title }) => (
              <option value={name}>{title}</option>
            ))}
          </select>
          {format.name !== "mp4" && (
            <label class="line">
              <input key={format.pictures} type="checkbox" name="pictures" defaultChecked={format.pictures} />
              With pictures
            </label>
          )}
        </div>
        <details open={format.pictures}>
          <summary>Frames, size and labels</summary>
          <div class="fields">
            <NumberField label="One frame in" name="every" value={1} min={1} />
            <NumberField label="Scale" name="scale" value={1} min={0.01} step="any" />
            {format.splits && (
              <>
                <NumberField
                  label="Kept for validation (%)"
                  name="validation"
                  placeholder={format.pictures ? "20" : "no split"}
                />
                <NumberField
                  label="Only frames that differ by (%)"
                  name="differ"
                  min={1}
                  placeholder="all frames"
                />
              </>
            )}
          </div>
          <label class="line">
            <input type="checkbox" name="proposals" /> With proposed tracks that nobody has checked, labelled
            “(unchecked)”
          </label>
          <div class="line ticks">
            {project.labels.map((label) => (
              <label class="line">
                <input type="checkbox" name={`label-${label.id}`} defaultChecked /> {label.name}
              </label>
            ))}
          </div>
        </details>
      </Form>
    </div>
  );
}

function Row({ view, title }: { view: Export; title: string }) {
  const details = [
    view.file_name && formatDateTime(view.created_at),
    title,
    view.every > 1 && `one frame in ${view.every}`,
    view.differ && `frames that differ by ${Math.round(view.differ * 100)}%`,
    view.scale !== 1 && `scale ${view.scale}`,
    view.pictures && "pictures",
    view.proposals && "unchecked proposals",
    ...view.labels,
    view.state === "ready" && size(view.size),
  ];
  const gaps = view.gaps
    .slice(0, GAPS_SHOWN)
    .map((gap) => `${gap.first}–${gap.last}${view.video_id ? "" : ` of ${gap.video}`}`);
  return (
    <li>
      <div>
        <strong>{view.file_name ?? formatDateTime(view.created_at)}</strong>{" "}
        <span class="muted">{details.filter(Boolean).join(", ")}</span>
        {view.error && <p class="problem">{view.error}</p>}
        {view.outdated && <p class="working">The work has changed since.</p>}
        {gaps.length > 0 && (
          <p class="working">
            Frames {gaps.join(", ")}
            {view.gaps.length > GAPS_SHOWN && " and more"} are not annotated, which does not make them empty.
          </p>
        )}
        <Notes notes={view.notes} />
      </div>
      {view.state === "writing" && <progress aria-label="Written" value={view.progress} />}
      {view.state === "ready" && <AsyncButton onClick={() => download(view)}>Save</AsyncButton>}
      <AsyncButton
        onClick={() => api.DELETE("/api/exports/{export_id}", inExport(view.id)).then(() => refetch(EXPORTS))}
      >
        {view.state === "writing" ? "Stop" : "Discard"}
      </AsyncButton>
    </li>
  );
}

export function Notes({ notes }: { notes: string[] }) {
  return (
    <>
      {notes.map((note) => (
        <p class="muted">Note: {note}.</p>
      ))}
    </>
  );
}

function size(bytes: number): string {
  const [unit, divisor] = bytes >= 1e9 ? ["GB", 1e9] : bytes >= 1e6 ? ["MB", 1e6] : ["kB", 1e3];
  return `${(bytes / divisor).toFixed(1)} ${unit}`;
}
