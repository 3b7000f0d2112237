import { type Flag, valueName } from "../model/flags";
import { sameTrack } from "../model/equality";
import { changeAt } from "../model/timeline";
import type { Track } from "../model/types";
import type { Workspace } from "../workspace";
import { IconButton } from "./buttons";

/** A timeline's value on this frame: set, unset or untouched, and whether the change is here or earlier. */
export function FlagRow({ work, track, flag }: { work: Workspace; track: Track; flag: Flag }) {
  const change = changeAt(flag.changes, work.frame);
  const here = change?.frame === work.frame && !sameTrack(flag.changed(work.frame, undefined), track);
  const disabled = !work.editable(track);
  const set = (value: Flag["values"][number] | undefined) =>
    work.edit(() => work.put(flag.changed(work.frame, value)));
  return (
    <div class="flag" role="group" aria-label={flag.name}>
      <span class="name" title={flag.name}>
        {flag.name}
      </span>
      {here ? (
        <IconButton
          icon="key"
          name="Take back this change"
          pressed
          disabled={disabled}
          onClick={() => set(undefined)}
        />
      ) : (
        <span class="muted since">
          {change && change.value !== null ? `from ${change.frame}` : "untouched"}
        </span>
      )}
      {typeof flag.values[0] === "string" ? (
        <select
          aria-label={flag.name}
          disabled={disabled}
          value={String(change?.value ?? "")}
          onChange={(event) => set(event.currentTarget.value)}
        >
          <option value="" disabled>
            –
          </option>
          {flag.values.map((value) => (
            <option value={String(value)}>{valueName(flag, value)}</option>
          ))}
        </select>
      ) : (
        <span class="yes-no">
          {flag.values.map((value) => (
            <button aria-pressed={change?.value === value} disabled={disabled} onClick={() => set(value)}>
              {valueName(flag, value)}
            </button>
          ))}
        </span>
      )}
    </div>
  );
}
