import { useState } from "preact/hooks";
import { Form } from "../../ui/Form";
import { Section } from "../layout";
import { type Choices, namesOf, withNames } from "./choices";
import type { ProjectProps } from "./types";

interface Draft {
  id?: string;
  name: string;
  attributes: { id?: string; name: string; choices: string; stored?: Choices }[];
}

export function splitList(text: string): string[] {
  return text
    .split(/[,，、]/)
    .map((word) => word.trim())
    .filter(Boolean);
}

/** By project id. It outlasts the form, so that changing tabs loses nothing. */
const unsaved = new Map<string, { from: string; drafts: Draft[] }>();

export function Labels({ project, change }: ProjectProps) {
  const from = JSON.stringify(project.labels);
  const kept = unsaved.get(project.id)?.from === from ? unsaved.get(project.id)!.drafts : undefined;
  const [drafts, setDrafts] = useState<Draft[]>(
    () =>
      kept ??
      project.labels.map((label) => ({
        ...label,
        attributes: label.attributes.map((stored) => ({
          ...stored,
          stored,
          choices: namesOf(stored).join(", "),
        })),
      })),
  );
  const [edited, setEdited] = useState(!!kept);

  function edit(mutate: () => void) {
    mutate();
    unsaved.set(project.id, { from, drafts });
    setDrafts([...drafts]);
    setEdited(true);
  }

  const text = <K extends string>(owner: Record<K, string>, key: K) => ({
    value: owner[key],
    onInput: (event: { currentTarget: HTMLInputElement }) =>
      edit(() => (owner[key] = event.currentTarget.value)),
  });

  const save = () =>
    change({
      labels: drafts.map((label) => ({
        ...label,
        attributes: label.attributes.map(({ id, name, choices, stored }) => ({
          id,
          // Unedited text gives the stored list, in which a choice may hold a comma.
          ...(stored && namesOf(stored).join(", ") === choices
            ? stored
            : withNames(stored, splitList(choices))),
          name,
        })),
      })),
    }).then(() => (unsaved.delete(project.id), setEdited(false)));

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
        <p class="muted">
          Labels, attributes and choices that are in use can be renamed: change the word where it stands.
        </p>
        <p>
          <button type="button" onClick={() => edit(() => drafts.push({ name: "", attributes: [] }))}>
            Add label
          </button>
        </p>
      </Form>
    </Section>
  );
}
