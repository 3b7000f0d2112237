import { OBJECTS } from "../commands/shortcuts";
import { deleteTrack, relabel } from "../commands/tracks";
import type { Editor } from "../editor";
import { hasPlacedKey } from "../model/edits";
import { flagsOf } from "../model/flags";
import type { Track } from "../model/types";
import { KeyFramePreview } from "../stage/KeyFramePreview";
import { CommandButton, IconButton } from "./buttons";
import { EarlierRow } from "./EarlierRow";
import { FlagRow } from "./FlagRow";

const SOURCES = { key: "Key frame", tracked: "Tracked", provisional: "Provisional" };

function Readout({ editor: { work }, track }: { editor: Editor; track: Track }) {
  const displayBox = work.displayBox(track);
  const [left, top, right, bottom] = displayBox?.box ?? [0, 0, 0, 0];
  return (
    <p class="readout" data-source={displayBox?.source} data-box={displayBox?.box.join()}>
      <span>{displayBox ? SOURCES[displayBox.source] : "Outside"}</span>
      {displayBox && <span class="muted">{`${Math.round(right - left)} × ${Math.round(bottom - top)}`}</span>}
    </p>
  );
}

function KeyButton({ editor, track }: { editor: Editor; track: Track }) {
  const { work } = editor;
  const keyed = hasPlacedKey(track, work.frame);
  return (
    <CommandButton
      editor={editor}
      command={OBJECTS.key}
      icon="key"
      pressed={keyed}
      disabled={!work.editable(track)}
    />
  );
}

export function Inspector({ editor }: { editor: Editor }) {
  const { work, guide } = editor;
  const track = work.selected.value;
  if (!track) return null;
  const disabled = !work.editable(track);
  const tool = { editor, disabled };
  const pickLabel = (field: HTMLSelectElement) => {
    const label = work.label({ label: field.value });
    field.value = track.label; // The person may yet cancel.
    relabel(work, track, label);
  };
  return (
    <section class="inspector" aria-label="Selected object">
      <div class={guide.covered.value ? undefined : "identity"}>
        {!guide.covered.value && <KeyFramePreview key={track.id} editor={editor} track={track} />}
        <div>
          <div class="label-row">
            <i class="swatch" style={{ background: work.trackNumbers.colour(track.id) }} />
            <select
              aria-label="Label"
              disabled={disabled}
              value={track.label}
              onChange={(event) => pickLabel(event.currentTarget)}
            >
              {work.job.labels.map(({ id, name }) => (
                <option value={id}>{name}</option>
              ))}
            </select>
            <b>{work.trackNumbers.number(track.id)}</b>
          </div>
          <Readout editor={editor} track={track} />
        </div>
      </div>
      <div class="tools">
        <KeyButton editor={editor} track={track} />
        <CommandButton {...tool} command={OBJECTS.split} icon="split" />
        <CommandButton {...tool} command={OBJECTS.join} icon="join" pressed={work.tool.value === "join"} />
        <CommandButton {...tool} command={OBJECTS.swap} icon="swap" pressed={work.tool.value === "swap"} />
        <CommandButton {...tool} command={OBJECTS.range} icon="range" pressed={work.tool.value === "range"} />
        <IconButton
          icon="follow"
          name="Go over it with the guide"
          disabled={disabled || !!guide.subject.value}
          onClick={() => guide.revisit(track)}
        />
        <IconButton
          icon="remove"
          name={OBJECTS.remove.name}
          shortcut={OBJECTS.remove.keys[0]}
          disabled={disabled}
          onClick={() => deleteTrack(work, track)}
        />
      </div>
      <EarlierRow editor={editor} track={track} />
      {flagsOf(track, work.label(track)).map((flag) => (
        <FlagRow work={work} track={track} flag={flag} />
      ))}
    </section>
  );
}
