import { useState } from "preact/hooks";
import { errorMessage } from "../../api/client";
import { Dialog } from "../../ui/Dialog";
import { invitedWorker, type WorkerSession } from "./workerSession";
import "./account.css";

/** An invited worker's name, which opens their personal link and the way to sign out. */
export function Account() {
  const [open, setOpen] = useState(false);
  const worker = invitedWorker.value;
  if (!worker) return null;
  return (
    <>
      <button class="quiet account" title="Your personal link, and signing out" onClick={() => setOpen(true)}>
        <span>Signed in as {worker.name}</span>
      </button>
      {open && <AccountDialog worker={worker} onClose={() => setOpen(false)} />}
    </>
  );
}

function AccountDialog({ worker, onClose }: { worker: WorkerSession; onClose(): void }) {
  const [problem, setProblem] = useState("");
  const link = worker.link.value;
  const show = (error: unknown) => setProblem(errorMessage(error));
  return (
    <Dialog title={`Signed in as ${worker.name}`} onClose={onClose}>
      <p class="muted">
        Your personal link signs you in on any computer. Keep it, and give it to nobody. You need it after you
        sign out.
      </p>
      {link && (
        <input
          aria-label="Your personal link"
          readOnly
          value={link}
          onFocus={(event) => event.currentTarget.select()}
        />
      )}
      {problem && <p class="problem">{problem}</p>}
      <footer>
        <button onClick={() => worker.makeLink().catch(show)}>
          {link ? "Replace the link" : "Make my link"}
        </button>
        <button onClick={() => worker.signOut().catch(show)}>Sign out</button>
        <button class="primary" onClick={onClose}>
          Close
        </button>
      </footer>
    </Dialog>
  );
}
