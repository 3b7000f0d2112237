import { useState } from "preact/hooks";
import { body, type Schemas } from "../../api/client";
import { formatDateTime, formatMoney } from "../../ui/format";
import { DialogButton } from "../forms";
import { Loaded } from "../Loaded";
import { MoneyField, centsIn } from "../money/MoneyField";
import { useApiQuery } from "../queries";
import { api } from "../session";

interface Props {
  project: Schemas["ProjectView"];
  worker: Schemas["WorkerView"];
  /** Called on success, with a confirmation to show. */
  onDone(confirmation: string): void;
}

const newKey = () => crypto.getRandomValues(new Uint32Array(2)).join("");

export function PayExtra({ project, worker, onDone }: Props) {
  const { currency } = project.rates;
  // One key until a payment is confirmed, so that trying again after a lost reply pays once.
  const [key, setKey] = useState(newKey);
  async function pay(field: (name: string) => string) {
    const request = {
      params: { path: { job_id: field("job") } },
      body: { cents: centsIn(field("amount")), key },
    };
    const { cents, state } = await body(api.PUT("/api/jobs/{job_id}/extra", request));
    setKey(newKey());
    onDone(
      `Extra pay of ${formatMoney(cents, currency)} for ${worker.name} is ${state === "held" ? "held: see Money" : "in the ledger"}.`,
    );
  }
  return (
    <DialogButton
      button="Pay extra"
      variant="quiet"
      title={`Extra pay for ${worker.name}`}
      action="Pay"
      onSubmit={pay}
    >
      <label>
        For the job
        <PaidJobs project={project} worker={worker} />
      </label>
      <MoneyField label="Amount" name="amount" currency={currency} min={0} />
      <p class="muted">It comes out of the budget, and cannot be taken back.</p>
    </DialogButton>
  );
}

function PaidJobs({ project, worker }: Omit<Props, "onDone">) {
  const query = { worker_id: worker.id, state: "accepted", limit: 1000 } as const;
  const jobs = useApiQuery("/api/projects/{project_id}/jobs", {
    params: { path: { project_id: project.id }, query },
  });
  const paid = jobs.data
    ?.filter((job) => job.earned_cents)
    .sort((a, b) => b.active_at.localeCompare(a.active_at));
  return (
    <>
      <select name="job" required>
        {paid?.map((job) => (
          <option value={job.id}>
            {job.video_name} from frame {job.first_frame}, {formatDateTime(job.active_at)}
          </option>
        ))}
      </select>
      <Loaded from={jobs}>
        {() => !paid?.length && <p class="muted">None of their paid jobs stands accepted.</p>}
      </Loaded>
    </>
  );
}

export function SendMessage({ worker, onDone }: Omit<Props, "project">) {
  async function send(field: (name: string) => string) {
    await api.POST("/api/workers/{worker_id}/messages", {
      params: { path: { worker_id: worker.id } },
      body: { subject: field("subject"), text: field("text") },
    });
    onDone(`The message is on its way to ${worker.name}. If their market refuses it, Failures says why.`);
  }
  return (
    <DialogButton
      button="Message"
      variant="quiet"
      title={`Write to ${worker.name}`}
      action="Send"
      onSubmit={send}
    >
      <label>
        Subject
        <input name="subject" required />
      </label>
      <label>
        Text
        <textarea name="text" required rows={5} />
      </label>
    </DialogButton>
  );
}
