import { Dialog } from "../../ui/Dialog";
import { formatMoney } from "../../ui/words";
import type { Editor } from "../editor";

/** Three equal buttons: no answer is chosen for the worker. */
export function Donation({ editor: { work, saver, outcome } }: { editor: Editor }) {
  const { donatable_cents, currency } = saver.saved.value.pay!;
  return (
    <Dialog title="Would you like to donate?" onClose={() => outcome.cancel()}>
      <p tabIndex={-1} autofocus class="focus-rest">
        You may give some of this job's pay to <b>{work.job.charity}</b>. It makes no difference to how your
        work is judged.
      </p>
      <footer>
        <button onClick={() => outcome.donate("none")}>Keep my pay</button>
        <button onClick={() => outcome.donate("half")}>
          Give {formatMoney(Math.floor(donatable_cents / 2), currency)}
        </button>
        <button onClick={() => outcome.donate("all")}>Give {formatMoney(donatable_cents, currency)}</button>
      </footer>
    </Dialog>
  );
}
