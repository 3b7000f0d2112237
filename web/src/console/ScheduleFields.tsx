import { useState } from "preact/hooks";
import type { Schemas } from "../api/client";
import { NumberField } from "./forms";

type Schedule = Schemas["ProjectView"]["schedule"];

const MODES: Record<Schedule["mode"], string> = {
  adaptive: "Adaptive: stop where the tracker is unsure",
  fixed: "Fixed rate: stop every few frames",
  free: "Free: the annotator chooses",
};

/**
 * Form fields for a key frame schedule. With `inherited`, the project's schedule is one more choice, which a
 * null `schedule` selects.
 */
export function ScheduleFields({ schedule, inherited }: { schedule: Schedule | null; inherited?: Schedule }) {
  const [mode, setMode] = useState(schedule?.mode ?? "");
  const shown = schedule ?? inherited;
  return (
    <div class="fields">
      <label>
        Key frames
        <select name="mode" value={mode} onChange={(event) => setMode(event.currentTarget.value)}>
          {inherited && <option value="">As in the project</option>}
          {Object.entries(MODES).map(([value, text]) => (
            <option value={value}>{text}</option>
          ))}
        </select>
      </label>
      {mode === "fixed" && (
        <NumberField label="Frames between stops" name="interval" min={1} value={shown?.interval} />
      )}
      {mode === "adaptive" && (
        <>
          <NumberField label="Longest gap, in frames" name="longest_gap" min={1} value={shown?.longest_gap} />
          <NumberField
            label="Stop if this many frames are in doubt"
            name="tolerance"
            min={0.1}
            step="any"
            value={shown?.tolerance}
          />
        </>
      )}
    </div>
  );
}

/** Reads `ScheduleFields`. A hidden field keeps its value from `before`. Null means to inherit. */
export function readSchedule(field: (name: string) => string, before: Schedule): Schedule | null {
  const number = (name: "interval" | "longest_gap" | "tolerance") => Number(field(name)) || before[name];
  const mode = field("mode") as Schedule["mode"] | "";
  return mode
    ? {
        mode,
        interval: number("interval"),
        longest_gap: number("longest_gap"),
        tolerance: number("tolerance"),
      }
    : null;
}
