import { formatMoney } from "../../ui/format";
import { useCrowd } from "../crowd/Overview";
import { Figures, Section } from "../layout";
import type { ProjectProps } from "../project/types";
import { Decisions } from "./Decisions";
import { Ledger } from "./Ledger";
import { Payouts } from "./Payouts";
import { PaySettings } from "./PaySettings";

export function Money({ project, change }: ProjectProps) {
  const totals = useCrowd(project.id).data?.totals;
  const money = (cents: number) => formatMoney(cents, project.rates.currency);
  const shared = { projectId: project.id, money };
  return (
    <>
      {totals && Object.values(totals).some(Boolean) && (
        <>
          <Section title="Totals">
            <Figures
              figures={{
                Owed: money(totals.owed_cents + totals.charity_owed_cents),
                Paid: money(totals.paid_cents + totals.donated_cents - totals.charity_owed_cents),
                "Of these, donated": totals.donated_cents ? money(totals.donated_cents) : null,
                Held: money(totals.held_cents),
                Fees: money(totals.fee_cents),
              }}
            />
          </Section>
          <Decisions {...shared} />
          <Payouts {...shared} />
        </>
      )}
      <PaySettings project={project} change={change} />
      <Ledger {...shared} />
    </>
  );
}
