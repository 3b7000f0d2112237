import { useState } from "preact/hooks";
import { body, type Schemas } from "../../api/client";
import { formatMoney } from "../../ui/money";
import { Loaded, useLoading } from "../loading";
import { Ask, Section, Table } from "../parts";
import { inProject, type ProjectProps } from "../project/ProjectPage";
import { api } from "../session";
import { ContactSheet } from "./ContactSheet";

type Worker = Schemas["WorkerView"];

const standing = (worker: Worker) =>
  worker.blocked ? "blocked" : worker.qualified ? "qualified" : "not tested";

export function Workers({ project }: Pick<ProjectProps, "project">) {
  const workers = useLoading(
    () => body(api.GET("/api/projects/{project_id}/workers", inProject(project.id))),
    () => 10_000,
  );
  const [sampled, setSampled] = useState<Worker>();
  const money = (cents: number | null) => (cents === null ? "–" : formatMoney(cents, project.rates.currency));
  const block = (worker_id: string) =>
    api.POST("/api/workers/{worker_id}/block", { params: { path: { worker_id } } }).then(workers.reload);

  const row = (worker: Worker) => (
    <tr key={worker.id}>
      <td class="text">
        {worker.name} <span class="muted">{standing(worker)}</span>
        {worker.flags.map((flag) => (
          <div class="working">{flag}</div>
        ))}
      </td>
      <td>{worker.score === null ? "–" : Math.round(100 * worker.score)}</td>
      <td>{worker.jobs}</td>
      <td>{Math.round(worker.seconds / 60)} min</td>
      <td>{money(worker.totals.owed_cents + worker.totals.paid_cents + worker.totals.donated_cents)}</td>
      <td>{money(worker.hourly_cents)}</td>
      <td class="actions">
        <button class="quiet" disabled={!worker.jobs} onClick={() => setSampled(worker)}>
          Sample
        </button>
        {!worker.blocked && (
          <Ask
            button="Block"
            look="quiet danger"
            title={`Block ${worker.name}?`}
            action="Block"
            onSubmit={() => block(worker.id)}
          >
            <p>
              This cannot be undone. Their segments are offered again, and their tracks leave the result but
              are kept. What they have earned stays owed.
              {worker.provider === "direct" &&
                " The link that they came by will admit nobody new; its other workers go on."}
            </p>
          </Ask>
        )}
      </td>
    </tr>
  );

  return (
    <Section title="Workers">
      <Loaded from={workers}>
        {(list) =>
          list.length ? (
            <Table headings={["Worker", "Score", "Jobs", "Time", "Earned", "An hour", ""]}>
              {list.map(row)}
            </Table>
          ) : (
            <p class="muted">Nobody has joined yet. Publish the project, and send out an invitation.</p>
          )
        }
      </Loaded>
      {sampled && (
        <ContactSheet worker={sampled} labels={project.labels} onClose={() => setSampled(undefined)} />
      )}
    </Section>
  );
}
