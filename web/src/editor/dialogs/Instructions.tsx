import type { Api } from "../../api/client";
import { useMediaUrl } from "../../api/useMediaUrl";
import { Dialog } from "../../ui/Dialog";
import { Rates } from "../crowd/Rates";
import type { Editor } from "../editor";
import type { Job } from "../model/types";
import { invitedWorker } from "../people/workerSession";
import { switchToPractice } from "../sync/address";

function Example({ api, example }: { api: Api; example: Job["examples"][number] }) {
  return (
    <figure>
      <img src={useMediaUrl(api, example.url)} alt={example.caption || "Example"} />
      <figcaption class="muted">{example.caption}</figcaption>
    </figure>
  );
}

export function BasicInstructions({ labels, checked }: { labels: Job["labels"]; checked: boolean }) {
  return (
    <>
      <li>
        Box every <b>{new Intl.ListFormat("en").format(labels.map((label) => label.name))}</b>, one object at
        a time.
      </li>
      <li>
        Draw a tight box, and the tracker follows the object. Press Enter where its boxes fit, and draw afresh
        where they do not.
      </li>
      <li>Your work is saved as you go, and Ctrl+Z undoes anything.</li>
      {checked && (
        <li>Work is checked before it is accepted. If it comes back, you keep it and can correct it.</li>
      )}
    </>
  );
}

export function Instructions({ editor, onClose }: { editor: Editor; onClose: () => void }) {
  const { instructions, examples, labels, scope, place, has_practice, answer, rates } = editor.work.job;
  return (
    <Dialog title="Instructions" wide={examples.length > 0} onClose={onClose}>
      <div class="instructions">
        {instructions && <p class="user-text">{instructions}</p>}
        {examples.length > 0 && (
          <div class="examples">
            {examples.map((example) => (
              <Example api={editor.api} example={example} />
            ))}
          </div>
        )}
        <ul>
          <BasicInstructions labels={labels} checked={!place} />
          {scope.ignore_regions.length > 0 && <li>Leave out what is mostly inside a hatched area.</li>}
          {scope.least_box > 0 && (
            <li>Leave out what is less than {scope.least_box} pixels both wide and high.</li>
          )}
          {invitedWorker.value && (
            <li>
              To go on from another computer, keep your personal link. It is under your name, at the top.
            </li>
          )}
        </ul>
        {rates && <Rates labels={labels} rates={rates} />}
      </div>
      <footer>
        {has_practice && !answer && (
          <button onClick={() => switchToPractice(true)}>Practise on a clip first</button>
        )}
        <button class="primary" autofocus onClick={onClose}>
          Got it
        </button>
      </footer>
    </Dialog>
  );
}
