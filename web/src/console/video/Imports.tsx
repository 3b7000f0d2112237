import { useRef } from "preact/hooks";
import { body } from "../../api/client";
import { pluralize } from "../../ui/format";
import { AsyncButton, DialogButton, NumberField } from "../forms";
import { Section } from "../layout";
import { Loaded } from "../Loaded";
import { inVideo } from "../params";
import { refetch, useApiQuery } from "../queries";
import { api } from "../session";
import { Notes } from "./Exports";
import {
  ImportFields,
  IMPORTS,
  sendImport,
  USES,
  withdraw,
  type Field,
  type Import,
  inFormWords,
} from "./importing";
import type { Video } from "./types";

export function Imports({ video }: { video: Video }) {
  const fileInput = useRef<HTMLInputElement>(null);
  const imports = useApiQuery(IMPORTS, inVideo(video.id), {
    refetchInterval: ({ state: { data = [] } }) =>
      data.some((view) => view.state === "reading") ? 500 : data.length > 0 && 3000,
  });

  /** The dialog stays open if the file is refused, so that one field can be changed and tried again. */
  async function send(field: Field, cancelled: AbortSignal) {
    const sent = await sendImport(video.id, [...fileInput.current!.files!], field);
    // Sending is not aborted, since the server may have the whole file and would then import it unseen.
    const params = { path: { import_id: sent.id }, query: { wait: 30 } };
    try {
      const view = await body(api.GET("/api/imports/{import_id}", { params, signal: cancelled }));
      if (view.error && !view.segments) {
        await withdraw(view);
        throw new Error(inFormWords(view.error));
      }
    } finally {
      await (cancelled.aborted ? withdraw(sent) : Promise.resolve()).finally(() => refetch(IMPORTS));
    }
  }

  const importButton = (
    <DialogButton button="Import a file" title="Import annotations" action="Import" wide onSubmit={send}>
      <label>
        MOT, CSV, CVAT, COCO, YOLO, VOC, KITTI, Label Studio and others: a file, a zip, or a file for each
        frame
        <input ref={fileInput} type="file" multiple required />
      </label>
      <ImportFields>
        <NumberField label="First frame that it covers" name="first_frame" placeholder="as in the file" />
        <NumberField label="Last frame that it covers" name="last_frame" placeholder="as in the file" />
      </ImportFields>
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
        {view.error ? (
          <p class="problem">{inFormWords(view.error)}</p>
        ) : (
          view.format && <p>{details.join(", ")}</p>
        )}
        <Notes notes={view.notes.map(inFormWords)} />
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
