import { useComputed } from "@preact/signals";
import { usesSheets } from "../check/unchecked";
import type { Editor } from "../editor";
import type { Step } from "../guide/step";
import { Icon } from "./Icon";

type Stages = Record<string, Step["kind"][]>;

const REVIEW: Step["kind"][] = ["watch", "doubts", "submit"];
const WITH_STOPS: Stages = {
  Draw: ["find", "carry", "label", "origin"],
  Follow: ["follow", "check", "edge", "away", "sheet", "question"],
  Describe: ["describe"],
  Review: REVIEW,
};
const WITH_SHEETS: Stages = {
  Check: ["carry", "away", "edge", "check", "question", "sheet", "describe"],
  Add: ["find", "label"],
  Review: REVIEW,
};

function Progress({ editor: { work, guide } }: { editor: Editor }) {
  const step = guide.step.value;
  const kind = step.kind === "check" && step.reason === "doubt" ? "doubts" : step.kind;
  const described = work.job.labels.some((label) => label.attributes.length);
  return (
    <ol class="progress" aria-label="Steps">
      {Object.entries(usesSheets(work) ? WITH_SHEETS : WITH_STOPS)
        .filter(([stage]) => described || stage !== "Describe")
        .map(([stage, kinds]) => (
          <li aria-current={kinds.includes(kind) ? "step" : undefined}>{stage}</li>
        ))}
    </ol>
  );
}

/** The guide's current question, and its answers. */
export function GuidePanel({ editor }: { editor: Editor }) {
  const { work, guide, prompt } = editor;
  // The prompt is remade on every frame of playback, but seldom looks any different.
  useComputed(() => JSON.stringify(prompt.value)).value;
  const shown = prompt.peek();
  const readOnly = work.readOnly.value;
  return (
    <section
      class="question"
      aria-label="Guide"
      data-step={readOnly ? editor.lifecycle.phase.value : guide.step.value.kind}
      data-marker={shown?.marker && JSON.stringify(shown.marker.box)}
    >
      {work.guided.value && !readOnly && !(work.correcting.value && guide.step.value.kind === "find") && (
        <Progress editor={editor} />
      )}
      <div aria-live="polite">
        <h2>{shown?.title}</h2>
        {shown?.hint && <p class="muted">{shown.hint}</p>}
      </div>
      <div class="answers">
        {shown?.answers.map(({ label, key, icon, heading, primary, chosen }, i) => [
          heading && <h3 key={heading}>{heading}</h3>,
          <button
            key={`${i} ${label}`}
            class={primary ? "primary" : undefined}
            aria-label={label}
            aria-pressed={chosen}
            aria-keyshortcuts={key?.replace("Ctrl", "Control")}
            onClick={() => editor.answer(prompt.peek()!.answers[i]!)}
          >
            {icon && <Icon name={icon} />}
            <span>{label}</span>
            {key && <kbd>{key}</kbd>}
          </button>,
        ])}
      </div>
      {shown?.note && <p class="muted">{shown.note}</p>}
    </section>
  );
}
