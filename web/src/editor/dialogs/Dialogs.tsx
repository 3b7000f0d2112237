import { Dialog } from "../../ui/Dialog";
import { Form } from "../../ui/Form";
import { formatList } from "../../ui/format";
import { Donation } from "../crowd/Donation";
import { Earnings } from "../crowd/Earnings";
import type { Editor } from "../editor";
import { Choice } from "./Choice";
import { EarlierChooser } from "./EarlierChooser";
import { Help } from "./Help";
import { Instructions } from "./Instructions";
import "./dialogs.css";

function HandBack({ editor, onClose }: { editor: Editor; onClose: () => void }) {
  return (
    <Dialog title="Hand this job back" onClose={onClose}>
      <Form
        action="Hand back"
        onCancel={onClose}
        onSubmit={(field) => editor.lifecycle.handBack(field("reason")).then(onClose)}
      >
        <p class="muted">
          Someone else will do it from the start. Your boxes on it are{" "}
          {editor.work.job.pay ? "neither used nor paid" : "not used"}.
        </p>
        <label>
          What is wrong with it?
          <textarea name="reason" required maxLength={1000} rows={3} />
        </label>
      </Form>
    </Dialog>
  );
}

function EarningsDialog({ editor, onClose }: { editor: Editor; onClose: () => void }) {
  return (
    <Dialog title="Your earnings" onClose={onClose}>
      <Earnings api={editor.api} always />
      <footer>
        <button onClick={onClose}>Close</button>
      </footer>
    </Dialog>
  );
}

export function Dialogs({ editor }: { editor: Editor }) {
  const { dialog, saver, work } = editor;
  const conflict = saver.conflict.value;
  if (conflict) {
    return (
      <Dialog title={`This ${conflict.source === "job" ? "job" : "segment"} was also changed somewhere else`}>
        {/* The focus starts here, so that an Enter that was meant for the guide chooses nothing. */}
        <p tabIndex={-1} autofocus class="initial-focus">
          {conflict.source === "job"
            ? "Two tabs or computers"
            : "Newer work has been submitted on these frames. It and this job"}{" "}
          made different changes to <b>{formatList(conflict.names)}</b>. Everything else is kept from both.
        </p>
        <footer>
          <button onClick={() => conflict.resolve("both")}>Keep both</button>
          <button onClick={() => conflict.resolve("theirs")}>Keep the other</button>
          <button onClick={() => conflict.resolve("mine")}>Keep this one</button>
        </footer>
      </Dialog>
    );
  }
  if (editor.lifecycle.asksForDonation.value) return <Donation editor={editor} />;
  if (!dialog.value) return <Choice work={work} />;
  const OpenDialog = {
    help: Help,
    instructions: Instructions,
    handBack: HandBack,
    earnings: EarningsDialog,
    earlier: EarlierChooser,
  }[dialog.value];
  return <OpenDialog editor={editor} onClose={() => (dialog.value = null)} />;
}
