import { downloadZip } from "client-zip";
import type { ComponentChildren } from "preact";
import { body, type Schemas } from "../../api/client";
import { NumberField } from "../forms";
import { api } from "../session";

export type Import = Schemas["ImportView"];
export type Field = (name: string) => string;

export const IMPORTS = "/api/videos/{video_id}/imports";
export const USES: Record<Import["use"], string> = {
  start: "proposed tracks, for people to check",
  detections: "a detector’s boxes, to be linked into proposed tracks",
  finished: "finished work",
  gold: "gold, to test workers",
};

/** The server names options as the command line does. These are the form's words for them. */
const OPTIONS: [RegExp, string][] = [
  [/keytrack propose --detections, or keytrack import --as detections,/g, "importing it --as detections"],
  [/--as detections/g, "as “a detector’s boxes”"],
  [/--frames \(first_frame and last_frame\)/g, "its first and last frame"],
  [/--columns/g, "“A table's columns”"],
  [/--frame-base/g, "“Its frames count from”"],
  [/--replace/g, "“Also into segments that hold work”"],
];

export const inFormWords = (text: string) =>
  OPTIONS.reduce((so, [option, words]) => so.replace(option, words), text);

export const withdraw = ({ id }: Import) =>
  api.DELETE("/api/imports/{import_id}", {
    params: { path: { import_id: id }, query: { withdraw_work: true } },
  });

/** Several files go as a zip, in which a picture is only its name. */
async function packed(files: File[]): Promise<File> {
  if (files.length === 1) return files[0]!;
  const members = files.map((file) => ({
    name: file.webkitRelativePath || file.name,
    input: file.type.startsWith("image/") ? "" : file,
  }));
  const folder = files[0]!.webkitRelativePath.split("/")[0];
  return new File([await downloadZip(members).blob()], folder || `${files.length} files`);
}

/** Sends one video's files with the options of `ImportFields`. */
export async function sendImport(video_id: string, files: File[], field: Field): Promise<Import> {
  const file = await packed(files);
  const number = (name: string) => (field(name) ? Number(field(name)) : undefined);
  const query = {
    name: file.name,
    use: field("use") as Import["use"],
    label: field("labels")
      .split("\n")
      .filter((line) => line.trim()),
    drawn_on: field("drawn_on").replace(/\s/g, "").toLowerCase() || undefined,
    columns: field("columns").trim() || undefined,
    frame_base: number("frame_base"),
    tolerance: number("tolerance"),
    fill: number("fill"),
    first_frame: number("first_frame"),
    last_frame: number("last_frame"),
    replace: !!field("replace"),
  };
  return body(
    api.POST(IMPORTS, {
      params: { path: { video_id }, query },
      headers: { "Content-Type": "application/octet-stream" },
      body: "",
      bodySerializer: () => file,
    }),
  );
}

/** `children` are further fields about frames. */
export function ImportFields({ children }: { children?: ComponentChildren }) {
  return (
    <>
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
        <summary>Columns, frames and key frames</summary>
        <label>
          A table's columns in order
          <input name="columns" placeholder="id,frame,left,top,right,bottom,-,label" />
        </label>
        <div class="fields">
          <label>
            Its frames count from
            <select name="frame_base">
              <option value="">as the file shows</option>
              <option>0</option>
              <option>1</option>
            </select>
          </label>
          {children}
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
    </>
  );
}
