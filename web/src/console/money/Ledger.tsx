import { useState } from "preact/hooks";
import { formatDateTime } from "../../ui/format";
import { Section, Table } from "../layout";
import { Loaded } from "../Loaded";
import { useApiQuery } from "../queries";
import { SHARES } from "./shares";
import type { MoneyProps } from "./types";

const PAGE = 50;

export function Ledger({ projectId, money }: MoneyProps) {
  const [skip, setSkip] = useState(0);
  const params = { path: { project_id: projectId }, query: { skip, limit: PAGE + 1 } };
  const lines = useApiQuery("/api/projects/{project_id}/ledger", { params }, { refetchInterval: 5000 });
  const more = (lines.data?.length ?? 0) > PAGE;
  const pager = (more || skip > 0) && (
    <span class="line">
      <button disabled={!skip} onClick={() => setSkip(skip - PAGE)}>
        Newer
      </button>
      <button disabled={!more} onClick={() => setSkip(skip + PAGE)}>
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
                  <td>{formatDateTime(line.at)}</td>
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
