import type { Schemas } from "../../api/client";
import { SettingsForm } from "../forms";
import type { ProjectProps } from "../project/types";

type Kind = ProjectProps["project"]["proposing"]["source"];

const SOURCES: Record<Kind, string> = {
  auto: "Whichever scores better",
  learned: "A detector that learns from finished segments",
  pretrained: "A pretrained detector",
  off: "No detector",
};

export function Source({ project, change }: ProjectProps) {
  const { proposing, labels } = project;
  const classes = new Map(Object.entries(proposing.label_classes));

  function save(field: (name: string) => string) {
    const listed = (id: string) =>
      field(`classes-${id}`)
        .split(",")
        .map((name) => name.trim())
        .filter(Boolean);
    const mapped = labels.filter(({ id }) => listed(id).length);
    const wanted: Schemas["ProjectChange"] = {
      proposing: {
        source: field("source") as Kind,
        model: field("model").trim() || null,
        label_classes: Object.fromEntries(mapped.map(({ id }) => [id, listed(id)])),
      },
    };
    return change(wanted);
  }

  return (
    <SettingsForm title="Source" values={project} onSubmit={save}>
      <p class="muted">
        A detector’s weights are downloaded from Hugging Face when it is first used. To use your own
        detector’s boxes, import its files. An import comes before any detector.
      </p>
      <div class="fields">
        <label class="double">
          Tracks are proposed by
          <select name="source">
            {Object.entries(SOURCES).map(([value, text]) => (
              <option value={value} selected={value === proposing.source}>
                {text}
              </option>
            ))}
          </select>
        </label>
        <label class="double">
          Pretrained detector: a Hugging Face name, or a folder
          <input name="model" placeholder="the default" defaultValue={proposing.model ?? ""} />
        </label>
      </div>
      <details>
        <summary>The pretrained detector’s classes for each label</summary>
        <div class="fields">
          {labels.map(({ id, name }) => (
            <label>
              {name}
              <input
                name={`classes-${id}`}
                placeholder="by its name"
                defaultValue={classes.get(id)?.join(", ")}
              />
            </label>
          ))}
        </div>
      </details>
    </SettingsForm>
  );
}
