import { useState } from "preact/hooks";
import type { Schemas } from "../../api/client";
import { formatMoney } from "../../ui/format";
import { DialogButton } from "../forms";
import { Section, Table } from "../layout";
import { Loaded } from "../Loaded";
import { inProject } from "../params";
import { PersonalLinkButton } from "../people/PersonalLinkButton";
import type { ProjectProps } from "../project/types";
import { refetch, useApiQuery } from "../queries";
import { api } from "../session";
import { SendMessage, PayExtra } from "./Contact";
import { ContactSheet } from "./ContactSheet";

type Worker = Schemas["WorkerView"];

const SHOWN_AT_FIRST = 100; // The server lists first the workers who most need checking.

const earned = ({ totals }: Worker) => totals.owed_cents + totals.paid_cents + totals.donated_cents;

export function Workers({ project }: Pick<ProjectProps, "project">) {
  const path = "/api/projects/{project_id}/workers";
  const workers = useApiQuery(path, inProject(project.id), { refetchInterval: 10_000 });
  const reload = () => refetch(path);
  const [sampled, setSampled] = useState<Worker>();
  const [shown, setShown] = useState(SHOWN_AT_FIRST);
  const [confirmation, setConfirmation] = useState("");
  const done = (text: string) => (setConfirmation(text), reload());
  const money = (cents: number | null) => (cents === null ? "–" : formatMoney(cents, project.rates.currency));
  const block = (worker_id: string) =>
    api.POST("/api/workers/{worker_id}/block", { params: { path: { worker_id } } }).then(reload);
  const clear = (worker_id: string) =>
    api.POST("/api/workers/{worker_id}/clear", { params: { path: { worker_id } } }).then(reload);

  const row = (worker: Worker) => (
    <tr key={worker.id}>
      <td class="text">
        {worker.name} <span class="muted">{worker.standing}</span>
        {worker.left_test && <div class="muted user-text">Handed back the test: “{worker.left_test}”</div>}
        {worker.flags.map((flag) => (
          <div class="working">{flag}</div>
        ))}
      </td>
      <td>{worker.score === null ? "–" : `${Math.round(100 * worker.score)}%`}</td>
      <td>{worker.jobs}</td>
      <td>{Math.round(worker.seconds / 60)} min</td>
      {project.paid && <td>{money(earned(worker))}</td>}
      {project.paid && <td>{money(worker.hourly_cents)}</td>}
      <td class="actions">
        <button class="quiet" disabled={!worker.jobs} onClick={() => setSampled(worker)}>
          Sample
        </button>
        {earned(worker) > 0 && <PayExtra project={project} worker={worker} onDone={done} />}
        {worker.provider === "direct" && <PersonalLinkButton worker={worker} />}
        {worker.provider !== "direct" && <SendMessage worker={worker} onDone={done} />}
        {worker.standing === "flagged" && (
          <DialogButton
            button="Clear"
            variant="quiet"
            title={`Let ${worker.name} go on?`}
            action="Clear"
            onSubmit={() => clear(worker.id)}
          >
            <p>They get jobs again, and their work so far no longer counts against them.</p>
          </DialogButton>
        )}
        {!worker.blocked && (
          <DialogButton
            button="Block"
            variant="quiet danger"
            title={`Block ${worker.name}?`}
            action="Block"
            onSubmit={() => block(worker.id)}
          >
            <p>
              This cannot be undone. Their segments are offered again, and their tracks leave the result but
              are kept.{project.paid && " What they have earned stays owed."}
              {worker.provider === "direct" &&
                " The link that they came by will admit nobody new; its other workers go on."}
            </p>
          </DialogButton>
        )}
      </td>
    </tr>
  );

  return (
    <Section title="Workers">
      <Loaded from={workers}>
        {(list) =>
          list.length ? (
            <>
              <Table
                headings={[
                  "Worker",
                  "Score",
                  "Jobs",
                  "Time",
                  ...(project.paid ? ["Earned", "Per hour"] : []),
                  "",
                ]}
              >
                {list.slice(0, shown).map(row)}
              </Table>
              {list.length > shown && (
                <button onClick={() => setShown(Infinity)}>Show all {list.length}</button>
              )}
            </>
          ) : (
            <p class="muted">Nobody has joined yet. Publish the project, and send out an invitation.</p>
          )
        }
      </Loaded>
      {confirmation && (
        <p class="finished" role="status">
          {confirmation}
        </p>
      )}
      {sampled && (
        <ContactSheet worker={sampled} labels={project.labels} onClose={() => setSampled(undefined)} />
      )}
    </Section>
  );
}
