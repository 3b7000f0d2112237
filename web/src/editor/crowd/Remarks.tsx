import type { Editor } from "../editor";
import { switchToPractice } from "../sync/address";
import { capRule } from "./Preview";

/** What a person must keep in mind for the rest of the job. */
export function Remarks({ editor: { work, saver, outcome, showAnswer } }: { editor: Editor }) {
  const { advice } = outcome.job.value;
  const { pay } = saver.saved.value;
  const frozen = work.frozen.value;
  return (
    <div class="remarks" role="status" aria-label="Remarks">
      {work.correcting.value && (!frozen || outcome.submitting.value) && (
        <p>
          <b>This is a correction of finished work.</b> The export has the old version until you submit.
        </p>
      )}
      {work.remark.value && !frozen && (
        <div class="refusal">
          <span>{work.remark.value}</span>
          <button onClick={() => (work.remark.value = null)}>Dismiss</button>
        </div>
      )}
      {advice && !frozen && <p>{advice}</p>}
      {pay && pay.objects >= pay.paid_objects && !frozen && <p>{capRule(pay.paid_objects)}</p>}
      {work.job.answer && (
        <div class="practice">
          <b>Practice, unpaid</b>
          <label class="switch">
            <input
              type="checkbox"
              checked={showAnswer.value}
              onChange={(event) => (showAnswer.value = event.currentTarget.checked)}
            />
            Show the answer
          </label>
          {!frozen && <button onClick={() => switchToPractice(false)}>Back to my job</button>}
        </div>
      )}
    </div>
  );
}
