import { NumberField, SettingsForm } from "../forms";
import { readSchedule, ScheduleFields } from "../ScheduleFields";
import type { ProjectProps } from "./types";

export function Settings({ project, change }: ProjectProps) {
  const save = (field: (name: string) => string) =>
    change({
      name: field("name"),
      instructions: field("instructions"),
      schedule: readSchedule(field, project.schedule),
      least_box: Number(field("least_box")),
    });
  return (
    <SettingsForm title="Settings" values={project} onSubmit={save}>
      <label>
        Name
        <input name="name" required defaultValue={project.name} />
      </label>
      <label>
        Instructions for workers
        <textarea name="instructions" rows={5} defaultValue={project.instructions} />
      </label>
      <ScheduleFields schedule={project.schedule} />
      <div class="fields">
        <NumberField
          label="Least box size, in pixels"
          name="least_box"
          step="any"
          value={project.least_box}
        />
      </div>
    </SettingsForm>
  );
}
