import { useState } from "preact/hooks";
import { download } from "../download";
import { AsyncButton } from "../forms";
import { Section, Table } from "../layout";
import { Loaded } from "../Loaded";
import { useApiQuery } from "../queries";
import { type Measure, MEASURES, type Person } from "./measures";
import { Plot } from "./Plot";

const NAMES = Object.keys(MEASURES) as Measure[];

export function TeamFigures({ projectId }: { projectId: string }) {
  const [dates, setDates] = useState({ since: "", until: "" });
  const [measure, setMeasure] = useState<Measure>("boxes_per_hour");
  const given = Object.fromEntries(Object.entries(dates).filter(([, day]) => day));
  const utc_offset = -new Date().getTimezoneOffset();
  const params = { path: { project_id: projectId }, query: { ...given, utc_offset } };
  const figures = useApiQuery("/api/projects/{project_id}/figures", { params });

  function csv(daily: boolean) {
    const query = new URLSearchParams({ ...given, utc_offset: String(utc_offset), daily: String(daily) });
    return download(`/api/projects/${projectId}/figures/csv?${query}`, "figures.csv");
  }
  const dateField = (label: string, name: keyof typeof dates) => (
    <label class="line">
      {label}
      <input type="date" onChange={({ currentTarget: { value } }) => setDates({ ...dates, [name]: value })} />
    </label>
  );
  const buttons = (
    <span class="line">
      <AsyncButton onClick={() => csv(false)}>Download CSV</AsyncButton>
      <AsyncButton onClick={() => csv(true)}>CSV by day</AsyncButton>
    </span>
  );

  return (
    <Section title="Figures" actions={buttons}>
      <div class="figure-choices">
        {dateField("From", "since")}
        {dateField("To", "until")}
        <select
          aria-label="Plotted figure"
          value={measure}
          onChange={(event) => setMeasure(event.currentTarget.value as Measure)}
        >
          {NAMES.map((name) => (
            <option value={name}>{MEASURES[name].name}</option>
          ))}
        </select>
      </div>
      <Loaded from={figures}>
        {(people) =>
          people.length ? (
            <>
              <Plot people={people} measure={measure} />
              <Table headings={["Person", ...NAMES.map((name) => MEASURES[name].name)]}>
                {people.map(row)}
              </Table>
            </>
          ) : (
            <p class="muted">Nobody has finished any work in these days.</p>
          )
        }
      </Loaded>
    </Section>
  );
}

function row({ id, name, role, total }: Person) {
  return (
    <tr key={id}>
      <td class="text">
        {name} {role !== "worker" && <span class="muted">{role}</span>}
      </td>
      {NAMES.map((measure) => (
        <td>
          {total[measure] === null ? "–" : MEASURES[measure].format(total[measure])}
          {measure === "gold_score" && total.gold_attempts > 0 && (
            <span class="muted" title="Attempts passed">
              {" "}
              ({total.gold_passed} of {total.gold_attempts})
            </span>
          )}
        </td>
      ))}
    </tr>
  );
}
