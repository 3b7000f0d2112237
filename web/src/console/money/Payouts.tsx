import { formatDateTime } from "../../ui/format";
import { download } from "../download";
import { AsyncButton, DialogButton } from "../forms";
import { Section } from "../layout";
import { Loaded } from "../Loaded";
import { inProject } from "../params";
import { refetch, useApiQuery } from "../queries";
import { api } from "../session";
import type { MoneyProps } from "./types";

export function Payouts({ projectId, money }: MoneyProps) {
  const path = "/api/projects/{project_id}/payouts";
  // Another tab may make or pay one, and a request may take effect although its reply is lost.
  const payouts = useApiQuery(path, inProject(projectId), { refetchInterval: 3000 });
  const markPaid = (payout_id: string) =>
    api
      .POST("/api/payouts/{payout_id}/paid", { params: { path: { payout_id } } })
      .finally(() => refetch(path));
  const button = (
    <span class="line">
      <AsyncButton
        variant="primary"
        onClick={() => api.POST(path, inProject(projectId)).finally(() => refetch(path))}
      >
        New payout
      </AsyncButton>
    </span>
  );
  return (
    <Section title="Payouts" actions={button}>
      <p class="muted">
        A payout lists what you owe invited workers and charities. Pay them, then mark it as paid.
      </p>
      <Loaded from={payouts}>
        {(list) => (
          <ul class="rows">
            {list.map(({ id, cents, created_at, paid_at }) => (
              <li key={id}>
                <span>
                  {money(cents)} <span class="muted">{formatDateTime(created_at)}</span>
                </span>
                <AsyncButton onClick={() => download(`/api/payouts/${id}/csv`, `payout-${id}.csv`)}>
                  Download CSV
                </AsyncButton>
                {paid_at ? (
                  <span class="finished">Paid {formatDateTime(paid_at)}</span>
                ) : (
                  <DialogButton
                    button="Mark as paid"
                    title="Have you paid everyone on it?"
                    action="Yes, mark as paid"
                    onSubmit={() => markPaid(id)}
                  >
                    <p>{money(cents)} goes into the ledger as paid. This cannot be undone.</p>
                  </DialogButton>
                )}
              </li>
            ))}
          </ul>
        )}
      </Loaded>
    </Section>
  );
}
