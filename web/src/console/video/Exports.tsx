import { useState } from "preact/hooks";
import { body } from "../../api/client";
import { Form } from "../../ui/Form";
import { Section } from "../parts";
import { api } from "../session";
import { inVideo, type Video } from "./VideoPage";

const FORMATS = { mot: "MOT text", json: "keytrack JSON (lossless)" };
const GAPS_SHOWN = 8;

export function Exports({ video }: { video: Video }) {
  const [gaps, setGaps] = useState<number[][]>([]);

  async function download(field: (name: string) => string) {
    const wanted = { ...inVideo(video.id), body: { format: field("format") } };
    let view = await body(api.POST("/api/videos/{video_id}/exports", wanted));
    const path = { export_id: view.id };
    while (view.state === "writing")
      view = await body(api.GET("/api/exports/{export_id}", { params: { path, query: { wait: 20 } } }));
    if (view.error) throw new Error(view.error);
    setGaps(view.gaps);
    const link = await body(api.POST("/api/exports/{export_id}/link", { params: { path } }));
    Object.assign(document.createElement("a"), { href: link.url, download: "" }).click();
  }

  const listed = gaps.slice(0, GAPS_SHOWN).map(([first, last]) => `${first}–${last}`);
  return (
    <Section title="Export">
      <div class="inline">
        <Form action="Download tracks" onSubmit={download}>
          <select name="format" aria-label="Format">
            {Object.entries(FORMATS).map(([value, text]) => (
              <option value={value}>{text}</option>
            ))}
          </select>
        </Form>
      </div>
      {gaps.length > 0 ? (
        <p class="working" role="status">
          Nobody has finished frames {listed.join(", ")}
          {gaps.length > GAPS_SHOWN && " and more"}. The file has no boxes there, but that does not make them
          empty.
        </p>
      ) : (
        video.finished_segments < video.segments && <p class="muted">Only submitted segments are exported.</p>
      )}
    </Section>
  );
}
