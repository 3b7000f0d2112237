import { useRef } from "preact/hooks";
import { body, type Schemas } from "../../api/client";
import { pluralize } from "../../ui/format";
import { AsyncButton, DialogButton, NumberField } from "../forms";
import { Section } from "../layout";
import { Loaded } from "../Loaded";
import { inVideo } from "../params";
import { refetch, useApiQuery } from "../queries";
import { api } from "../session";
import { Notes } from "./Exports";
import type { Video } from "./types";

type Import = Schemas["ImportView"];

const IMPORTS = "/api/videos/{video_id}/imports";
const USES: Record<Import["use"], string> = {
  start: "proposed tracks, for people to check",
  detections: "a detector’s boxes, to be linked into proposed tracks",
  finished: "finished work",
  gold: "gold, to test workers",
};

const withdraw = ({ id }: Import) =>
  api.DELETE("/api/imports/{import_id}", {
    params: { path: { import_id: id }, query: { withdraw_work: true } },
  });

export function Imports({ video }: { video: Video }) {
  const fileInput = useRef<HTMLInputElement>(null);
  const imports = useApiQuery(IMPORTS, inVideo(video.id), {
    refetchInterval: ({ state: { data = [] } }) =>
      data.some((view) => view.state === "reading") ? 500 : data.length > 0 && 3000,
  });

  /** The dialog stays open if the file is refused, so that one field can be changed and tried again. */
  async function send(field: (name: string) => string, cancelled: AbortSignal) {
    const file = fileInput.current!.files![0]!;
    const number = (name: string) => (field(name) ? Number(field(name)) : undefined);
    const query = {
      name: file.name,
      use: field("use") as Import["use"],
      label: field("labels")
        .split("\n")
        .filter((line) => line.trim()),
      drawn_on: field("drawn_on").replace(/\s/g, "").toLowerCase() || undefined,
      tolerance: number("tolerance"),
      fill: number("fill"),
      first_frame: number("first_frame"),
      last_frame: number("last_frame"),
      replace: !!field("replace"),
    };
    const sent = await body(
      api.POST(IMPORTS, {
        params: { path: { video_id: video.id }, query },
        headers: { "Content-Type": "application/octet-stream" },
        body: "",
        bodySerializer: () => file,
      }),
    );
    // Sending is not aborted, since the server may have the whole file and would then import it unseen.
    const params = { path: { import_id: sent.id }, query: { wait: 30 } };
    try {
      const view = await body(api.GET("/api/imports/{import_id}", { params, signal: cancelled }));
      if (view.error && !view.segments) {
        await withdraw(view);
        throw new Error(view.error);
      }
    } finally {
      await (cancelled.aborted ? withdraw(sent) : Promise.resolve()).finally(() => refetch(IMPORTS));
    }
  }

  const importButton = (
    <DialogButton button="Import a file" title="Import annotations" action="Import" wide onSubmit={send}>
      <label>
        MOT, CVAT, COCO, KITTI, Label Studio, LabelMe, VATIC or keytrack's JSON; also in a zip
        <input ref={fileInput} type="file" required />
      </label>
      <label>
        Use it as
        <select name="use">
          {Object.entries(USES).map(([value, text]) => (
            <option value={value}>{text}</option>
          ))}
        </select>
      </label>
      <label>
        Labels that differ from the project's, one a line
        <textarea name="labels" rows={2} placeholder={"Pedestrian=person\ncow= (leaves it out)"} />
      </label>
      <label>
        Frame size that the boxes were drawn on, if not the video's
        <input name="drawn_on" placeholder="720x405, or vatic" />
      </label>
      <details>
        <summary>Frames and key frames</summary>
        <div class="fields">
          <NumberField label="First frame that it covers" name="first_frame" placeholder="as in the file" />
          <NumberField label="Last frame that it covers" name="last_frame" placeholder="as in the file" />
          <NumberField
            label="Key frame tolerance (px)"
            name="tolerance"
            step="any"
            placeholder="5% of a box"
          />
          <NumberField label="Fill gaps of up to (frames)" name="fill" placeholder="0" />
        </div>
      </details>
      <label class="line">
        <input type="checkbox" name="replace" /> Also into segments that hold work, which is kept as a version
      </label>
    </DialogButton>
  );
  return (
    <Section title="Import" actions={importButton}>
      <Loaded from={imports}>
        {(views) =>
          views.length > 0 && (
            <ul class="rows">
              {views.map((view) => (
                <Row key={view.id} view={view} />
              ))}
            </ul>
          )
        }
      </Loaded>
    </Section>
  );
}

function Row({ view }: { view: Import }) {
  const remove = () => withdraw(view).then(() => refetch(IMPORTS));
  const holdsWork = view.state !== "reading" && ["gold", "finished"].includes(view.use) && view.segments > 0;
  const amounts = { segment: view.segments, track: view.tracks, "key frame": view.keys };
  const details = Object.entries(amounts).map(([noun, amount]) => pluralize(amount, noun));
  return (
    <li>
      <div>
        <strong>{view.name}</strong> <span class="muted">as {USES[view.use]}</span>
        {view.error ? <p class="problem">{view.error}</p> : view.format && <p>{details.join(", ")}</p>}
        <Notes notes={view.notes} />
      </div>
      {view.state === "reading" && <progress aria-label="Reading" />}
      {holdsWork ? (
        <DialogButton button="Withdraw" title={`Withdraw ${view.name}?`} action="Withdraw" onSubmit={remove}>
          <p>
            The work that it brought to {pluralize(view.segments, "segment")} leaves the result
            {view.use === "gold" && ", and its gold is retired"}. Earlier work counts again, and segments that
            have none are open again.
          </p>
          {view.corrected_segments > 0 && (
            <p>People’s later work on {pluralize(view.corrected_segments, "segment")} stays.</p>
          )}
        </DialogButton>
      ) : (
        <AsyncButton onClick={remove}>
          {view.state === "reading" ? "Cancel" : view.segments ? "Withdraw" : "Dismiss"}
        </AsyncButton>
      )}
    </li>
  );
}
