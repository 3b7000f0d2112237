import { useState } from "preact/hooks";
import { body } from "../../api/client";
import { day } from "../../ui/words";
import { Section, Table } from "../layout";
import { Loaded, useLoading } from "../loading";
import { api } from "../session";
import { type MoneyProps, SHARES } from "./Money";

const PAGE = 50;

export function Ledger(props: MoneyProps) {
  const [skip, setSkip] = useState(0);
  return <Page key={skip} {...props} skip={skip} turnTo={setSkip} />;
}

function Page({ projectId, money, skip, turnTo }: MoneyProps & { skip: number; turnTo(skip: number): void }) {
  const params = { path: { project_id: projectId }, query: { skip, limit: PAGE + 1 } };
  const lines = useLoading(
    () => body(api.GET("/api/projects/{project_id}/ledger", { params })),
    () => 5000,
  );
  const more = (lines.value?.length ?? 0) > PAGE;
  const pager = (more || skip > 0) && (
    <span class="line">
      <button disabled={!skip} onClick={() => turnTo(skip - PAGE)}>
        Newer
      </button>
      <button disabled={!more} onClick={() => turnTo(skip + PAGE)}>
        Older
      </button>
    </span>
  );
  return (
    <Section title="Ledger" actions={pager}>
      <Loaded from={lines}>
        {(list) =>
          list.length ? (
            <Table headings={["When", "Worker", "For", "Became", "Amount", "Fee"]}>
              {list.slice(0, PAGE).map((line) => (
                <tr>
                  <td>{day(line.at)}</td>
                  <td class="text">{line.worker}</td>
                  <td>{SHARES[line.share]}</td>
                  <td>{line.event}</td>
                  <td>{money(line.cents)}</td>
                  <td>{money(line.fee_cents)}</td>
                </tr>
              ))}
            </Table>
          ) : (
            <p class="muted">Nothing yet. Every amount that is owed, held or paid will stand here.</p>
          )
        }
      </Loaded>
    </Section>
  );
}
