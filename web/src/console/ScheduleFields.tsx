import { useState } from "preact/hooks";
import type { Schemas } from "../api/client";
import { NumberField } from "./forms";

type Schedule = Schemas["ProjectView"]["schedule"];

const MODES: Record<Schedule["mode"], string> = {
  check: "Check: a sheet of crops for each object",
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
    </div>
  );
}

/** Reads `ScheduleFields`. A hidden field keeps its value from `before`. Null means to inherit. */
export function readSchedule(field: (name: string) => string, before: Schedule): Schedule | null {
  const mode = field("mode") as Schedule["mode"] | "";
  return mode ? { mode, interval: Number(field("interval")) || before.interval } : null;
}
