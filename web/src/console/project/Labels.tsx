import { useState } from "preact/hooks";
import { Form } from "../../ui/Form";
import { Section } from "../layout";
import type { ProjectProps } from "./types";

interface Draft {
  id?: string;
  name: string;
  attributes: { id?: string; name: string; choices: string }[];
}

export function splitList(text: string): string[] {
  return text
    .split(/[,，、]/)
    .map((word) => word.trim())
    .filter(Boolean);
}

export function Labels({ project, change }: ProjectProps) {
  const [drafts, setDrafts] = useState<Draft[]>(() =>
    project.labels.map((label) => ({
      ...label,
      attributes: label.attributes.map((one) => ({ ...one, choices: one.choices.join(", ") })),
    })),
  );
  const [edited, setEdited] = useState(false);

  function edit(mutate: () => void) {
    mutate();
    setDrafts([...drafts]);
    setEdited(true);
  }

  const text = <K extends string>(owner: Record<K, string>, key: K) => ({
    value: owner[key],
    onInput: (event: { currentTarget: HTMLInputElement }) =>
      edit(() => (owner[key] = event.currentTarget.value)),
  });

  /** Parses typed choices. Unedited text gives the stored list, in which a choice may hold a comma. */
  const choices = (typed: string) =>
    project.labels.flatMap((label) => label.attributes).find((one) => one.choices.join(", ") === typed)
      ?.choices ?? splitList(typed);

  const save = () =>
    change({
      labels: drafts.map((label) => ({
        ...label,
        attributes: label.attributes.map((one) => ({ ...one, choices: choices(one.choices) })),
      })),
    }).then(() => setEdited(false));

  return (
    <Section title="Labels" actions={<span class="muted">{edited ? "Not saved yet" : "Saved"}</span>}>
      <Form action="Save labels" onSubmit={save}>
        {drafts.map((label, labelIndex) => (
          <div class="label">
            <div class="line">
              <input aria-label="Label" required {...text(label, "name")} />
              <button
                type="button"
                class="quiet"
                onClick={() => edit(() => label.attributes.push({ name: "", choices: "" }))}
              >
                Add attribute
              </button>
              <button
                type="button"
                class="quiet danger"
                onClick={() => edit(() => drafts.splice(labelIndex, 1))}
              >
                Remove label
              </button>
            </div>
            {label.attributes.map((attribute, index) => (
              <div class="line attribute">
                <input aria-label="Attribute" required placeholder="Attribute" {...text(attribute, "name")} />
                <input
                  aria-label="Choices"
                  placeholder="Choices, with commas; none for a flag"
                  {...text(attribute, "choices")}
                />
                <button
                  type="button"
                  class="quiet danger"
                  onClick={() => edit(() => label.attributes.splice(index, 1))}
                >
                  Remove attribute
                </button>
              </div>
            ))}
          </div>
        ))}
        <p>
          <button type="button" onClick={() => edit(() => drafts.push({ name: "", attributes: [] }))}>
            Add label
          </button>
        </p>
      </Form>
    </Section>
  );
}
