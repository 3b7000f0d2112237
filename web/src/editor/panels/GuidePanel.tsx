import { useComputed } from "@preact/signals";
import type { Editor } from "../editor";
import type { Step } from "../guide/step";

const STAGES = ["Draw", "Follow", "Describe", "Review"] as const;
const STAGE_OF: Partial<Record<Step["kind"], (typeof STAGES)[number]>> = {
  ...{ find: "Draw", carry: "Draw", label: "Draw", origin: "Draw" },
  ...{ follow: "Follow", check: "Follow", edge: "Follow", away: "Follow" },
  ...{ describe: "Describe", watch: "Review", doubts: "Review", submit: "Review" },
};

function Progress({ editor: { work, guide } }: { editor: Editor }) {
  const step = guide.step.value;
  const current = step.kind === "check" && step.reason === "doubt" ? "Review" : STAGE_OF[step.kind];
  const described = work.job.labels.some((label) => label.attributes.length);
  return (
    <ol class="progress" aria-label="Steps">
      {STAGES.filter((stage) => described || stage !== "Describe").map((stage) => (
        <li aria-current={stage === current ? "step" : undefined}>{stage}</li>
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
    >
      {work.guided.value && !readOnly && !(work.correcting.value && guide.step.value.kind === "find") && (
        <Progress editor={editor} />
      )}
      <div aria-live="polite">
        <h2>{shown?.title}</h2>
        {shown?.hint && <p class="muted">{shown.hint}</p>}
      </div>
      <div class="answers">
        {shown?.answers.map(({ label, key, primary, chosen }, i) => (
          <button
            key={`${i} ${label}`}
            class={primary ? "primary" : undefined}
            aria-label={label}
            aria-pressed={chosen}
            aria-keyshortcuts={key?.replace("Ctrl", "Control")}
            onClick={() => editor.answer(prompt.peek()!.answers[i]!)}
          >
            <span>{label}</span>
            {key && <kbd>{key}</kbd>}
          </button>
        ))}
      </div>
    </section>
  );
}
