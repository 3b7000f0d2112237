import { formatMoney } from "../../ui/format";
import type { Editor } from "../editor";
import { switchToPractice } from "../sync/address";
import { capRule } from "./Rates";

/** Messages that stay in the side panel: a correction, a refusal, advice, the pay cap, practice. */
export function Remarks({ editor: { work, saver, lifecycle, showAnswer } }: { editor: Editor }) {
  const { advice } = lifecycle.job.value;
  const { pay } = saver.saved.value;
  const readOnly = work.readOnly.value;
  return (
    <div class="remarks" role="status" aria-label="Remarks">
      {work.correcting.value && (!readOnly || lifecycle.submitting.value) && (
        <p>
          <b>This is a correction of finished work.</b> The export has the old version until you submit.
        </p>
      )}
      {work.remark.value && !readOnly && (
        <div class="refusal">
          <span>{work.remark.value}</span>
          <button onClick={() => (work.remark.value = null)}>Dismiss</button>
        </div>
      )}
      {advice && !readOnly && <p>{advice}</p>}
      {pay && pay.objects >= pay.paid_objects && !readOnly && <p>{capRule(pay.paid_objects)}</p>}
      {pay?.most_cents != null && !readOnly && (
        <p>
          The budget is low, so only {formatMoney(pay.most_cents, pay.currency)} is certain for this job. If
          it looks like more work than that, hand it back.
        </p>
      )}
      {work.job.answer && (
        <div class="practice">
          <b>Practice, which does not count</b>
          <label class="switch">
            <input
              type="checkbox"
              checked={showAnswer.value}
              onChange={(event) => (showAnswer.value = event.currentTarget.checked)}
            />
            Show the answer
          </label>
          {!readOnly && <button onClick={() => switchToPractice(false)}>Back to my job</button>}
        </div>
      )}
    </div>
  );
}
