import { Dialog } from "../../ui/Dialog";
import { formatMoney } from "../../ui/format";
import type { Editor } from "../editor";

/** Asks whether to donate. The three buttons look alike, so that none is a default. */
export function Donation({ editor: { work, saver, lifecycle } }: { editor: Editor }) {
  const { donatable_cents, half_cents, currency } = saver.saved.value.pay!;
  return (
    <Dialog title="Would you like to donate?" onClose={() => lifecycle.cancel()}>
      <p tabIndex={-1} autofocus class="initial-focus">
        You may give some of this job's pay to <b>{work.job.charity}</b>. It makes no difference to how your
        work is judged.
      </p>
      <footer>
        <button onClick={() => lifecycle.donate("none")}>Keep my pay</button>
        <button onClick={() => lifecycle.donate("half")}>Give {formatMoney(half_cents, currency)}</button>
        <button onClick={() => lifecycle.donate("all")}>Give {formatMoney(donatable_cents, currency)}</button>
      </footer>
    </Dialog>
  );
}
