import { Dialog } from "../../ui/Dialog";
import { Form } from "../../ui/Form";
import { listed } from "../../ui/words";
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
        onSubmit={(field) => editor.outcome.handBack(field("reason")).then(onClose)}
      >
        <p class="muted">
          Someone else will do it from the start. Your boxes on it are neither used nor paid.
        </p>
        <label>
          What is wrong with it?
          <textarea name="reason" required maxLength={1000} rows={3} />
        </label>
      </Form>
    </Dialog>
  );
}

function Account({ editor, onClose }: { editor: Editor; onClose: () => void }) {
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
  const { sheet, saver, work } = editor;
  const clash = saver.clash.value;
  if (clash) {
    return (
      <Dialog title={`This ${clash.source === "job" ? "job" : "segment"} was also changed somewhere else`}>
        {/* The focus rests here, so that an Enter that was meant for the guide chooses nothing. */}
        <p tabIndex={-1} autofocus class="focus-rest">
          {clash.source === "job"
            ? "Two tabs or computers"
            : "Newer work has been submitted on these frames. It and this job"}{" "}
          made different changes to <b>{listed(clash.names)}</b>. Everything else is kept from both.
        </p>
        <footer>
          <button onClick={() => clash.resolve("both")}>Keep both</button>
          <button onClick={() => clash.resolve("theirs")}>Keep the other</button>
          <button onClick={() => clash.resolve("mine")}>Keep this one</button>
        </footer>
      </Dialog>
    );
  }
  if (editor.outcome.asksForDonation.value) return <Donation editor={editor} />;
  if (!sheet.value) return <Choice work={work} />;
  const Sheet = {
    help: Help,
    instructions: Instructions,
    handBack: HandBack,
    earnings: Account,
    earlier: EarlierChooser,
  }[sheet.value];
  return <Sheet editor={editor} onClose={() => (sheet.value = null)} />;
}
