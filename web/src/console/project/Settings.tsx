import { useState } from "preact/hooks";
import { Form } from "../../ui/Form";
import { NumberField, Section } from "../parts";
import { readSchedule, ScheduleFields } from "../ScheduleFields";
import type { ProjectProps } from "./ProjectPage";

export function Settings({ project, change }: ProjectProps) {
  const [status, setStatus] = useState("");
  const { rates } = project;

  async function save(field: (name: string) => string) {
    await change({
      name: field("name"),
      instructions: field("instructions"),
      schedule: readSchedule(field, project.schedule),
      least_box: Number(field("least_box")),
      rates: {
        ...rates,
        currency: field("currency").toUpperCase(),
        base_cents: Number(field("base_cents")),
        object_cents: Number(field("object_cents")),
        completion_cents: Number(field("completion_cents")),
      },
    });
    setStatus("Saved");
  }

  return (
    <div onInput={() => setStatus("Not saved yet")}>
      <Section
        title="Settings"
        actions={
          <span class="muted" role="status">
            {status}
          </span>
        }
      >
        <Form action="Save settings" onSubmit={save}>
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
              label="Least box size (longer side, in pixels)"
              name="least_box"
              step="any"
              value={project.least_box}
            />
          </div>
          <div class="fields">
            <NumberField label="Cents a job" name="base_cents" value={rates.base_cents} />
            <NumberField label="Cents an object" name="object_cents" value={rates.object_cents} />
            <NumberField label="Cents on completion" name="completion_cents" value={rates.completion_cents} />
            <label>
              Currency
              <input name="currency" required pattern="[A-Za-z]{3}" defaultValue={rates.currency} />
            </label>
          </div>
          <p class="muted">
            keytrack shows workers their pay and notes what each job earned. Paying it is up to you.
          </p>
        </Form>
      </Section>
    </div>
  );
}
