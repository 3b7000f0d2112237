import type { Schemas } from "../../api/client";
import { formatDateTime } from "../../ui/format";
import { AsyncButton, DialogButton } from "../forms";
import { Section } from "../layout";
import { refetch, useApiQuery } from "../queries";
import { api } from "../session";
import { SHARES } from "./shares";
import type { MoneyProps } from "./types";

export function Decisions({ projectId, money }: MoneyProps) {
  const params = { path: { project_id: projectId }, query: { troubled: true } };
  const path = "/api/projects/{project_id}/payments";
  const payments = useApiQuery(path, { params }, { refetchInterval: 5000 }).data;
  if (!payments?.length) return null;

  const decide = (payment_id: string, decision: Schemas["Verdict"]["decision"]) => () =>
    api
      .POST("/api/payments/{payment_id}/decision", { params: { path: { payment_id } }, body: { decision } })
      .then(() => refetch(path));

  return (
    <Section title="Waiting for you">
      <ul class="rows">
        {payments.map(({ id, worker, share, cents, state, error, created_at }) => (
          <li key={id}>
            <div>
              {money(cents)} {SHARES[share]} for {worker}{" "}
              <span class="muted">{formatDateTime(created_at)}</span>
              <div class="working">{error ?? "Released by itself after seven days."}</div>
            </div>
            {state === "held" && (
              <>
                <AsyncButton onClick={decide(id, "release")}>Release</AsyncButton>
                <DialogButton
                  button="Decline"
                  variant="danger"
                  title="Decline this pay?"
                  action="Decline"
                  onSubmit={decide(id, "decline")}
                >
                  <p>This cannot be undone. The pay up to the cap stays owed.</p>
                </DialogButton>
              </>
            )}
            {state === "unknown" && (
              <>
                <DialogButton
                  button="It was paid"
                  title="Book it as paid?"
                  action="Book as paid"
                  onSubmit={decide(id, "was_paid")}
                >
                  <p>keytrack will then never send it.</p>
                </DialogButton>
                <DialogButton
                  button="Send again"
                  title="Send it again?"
                  action="Send"
                  onSubmit={decide(id, "send_again")}
                >
                  <p>Only if the market’s own records do not show it. Otherwise it is paid twice.</p>
                </DialogButton>
              </>
            )}
          </li>
        ))}
      </ul>
    </Section>
  );
}
