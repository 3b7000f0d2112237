import { useComputed } from "@preact/signals";
import { pluralize, formatMoney } from "../../ui/format";
import { VIEW } from "../commands/shortcuts";
import type { Editor } from "../editor";
import type { Job } from "../model/types";
import { Account } from "../people/Account";
import { CommandButton, IconButton } from "./buttons";
import { segmentLink, videoLink } from "./lifecyclePrompt";

function SegmentNav({ place }: { place: NonNullable<Job["place"]> }) {
  const neighbour = (icon: "previous" | "next", name: string, id: string | null) => (
    <IconButton icon={icon} name={name} disabled={!id} onClick={() => location.assign(segmentLink(id!))} />
  );
  return (
    <nav aria-label="Segments">
      <a href={videoLink(place.video_id)}>{place.video_name}</a>
      {neighbour("previous", "Previous segment", place.previous_segment)}
      <span class="muted">
        Segment {place.number + 1} of {place.count}
        {place.cutting && " so far"}
      </span>
      {neighbour("next", "Next segment", place.next_segment)}
    </nav>
  );
}

function saveState({ saver, lifecycle }: Editor): [tone: string, text: string] {
  if (lifecycle.phase.value === "elsewhere") return ["warn", "Open in another tab"];
  if (lifecycle.submitting.value && !saver.refusal.value) {
    const offline = lifecycle.offline.value || saver.offline.value;
    return offline ? ["bad", "Offline. Not submitted yet"] : ["warn", "Not submitted yet"];
  }
  if (!saver.unsaved.value.length)
    return ["good", lifecycle.phase.value === "accepted" ? "Submitted" : "Saved"];
  if (saver.closed.value) return ["bad", "Not saved"];
  if (saver.refusal.value) return ["bad", `Not saved: ${saver.refusal.value}`];
  if (!saver.offline.value) return ["busy", "Saving…"];
  return saver.keptLocally.value
    ? ["warn", "Offline. Kept on this computer"]
    : ["bad", "Offline. Keep this tab open"];
}

function SaveState({ editor }: { editor: Editor }) {
  const [tone, text] = saveState(editor);
  return (
    <span class={`save-state ${tone}`} role="status" aria-label="Save state" title={text}>
      {text}
    </span>
  );
}

function Pay({ editor }: { editor: Editor }) {
  const { pay } = editor.saver.saved.value;
  if (!pay) return null;
  return (
    <span class="pay" role="status" aria-label="Pay so far">
      <b>{formatMoney(pay.cents, pay.currency)}</b>{" "}
      <span class="muted">
        so far, {pluralize(pay.objects, "object")}
        {pay.held_cents > 0 && `, and ${formatMoney(pay.held_cents, pay.currency)} held`}
      </span>
    </span>
  );
}

export function Header({ editor }: { editor: Editor }) {
  const { work, guide, dialog } = editor;
  const { place } = work.position.value;
  const readOnly = work.readOnly.value;
  const reviewed = useComputed(
    () => !work.guided.value || work.correcting.value || guide.step.value.kind === "submit",
  ).value;
  return (
    <header class="bar">
      <img src="/static/icon.svg" alt="" width={24} height={24} />
      {place ? <SegmentNav place={place} /> : <h1>keytrack</h1>}
      <SaveState editor={editor} />
      <Pay editor={editor} />
      {place && (
        <label class="switch">
          <input
            type="checkbox"
            checked={work.guided.value}
            disabled={readOnly}
            onChange={(event) => guide.setGuided(event.currentTarget.checked)}
          />
          Guided
        </label>
      )}
      {!place && work.job.pay && (
        <button class="quiet" onClick={() => (dialog.value = "earnings")}>
          Earnings
        </button>
      )}
      <Account />
      <button class="quiet" onClick={() => editor.run(VIEW.instructions)}>
        Instructions
      </button>
      <CommandButton editor={editor} command={VIEW.help} icon="help" />
      {!place && !work.job.answer && (
        <button class="quiet" disabled={readOnly} onClick={() => (dialog.value = "handBack")}>
          Hand back
        </button>
      )}
      <button disabled={readOnly} onClick={() => (reviewed ? guide.submit() : guide.review())}>
        {reviewed ? "Submit" : "Review and submit"}
      </button>
    </header>
  );
}
