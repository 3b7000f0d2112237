import type { Schemas } from "../../api/client";
import { pluralize, formatDateTime, formatMoney } from "../../ui/format";
import { Figures, Section } from "../layout";
import { Problem } from "../Loaded";
import { inProject } from "../params";
import { useApiQuery } from "../queries";
import { Publishing } from "./Publishing";

export function useCrowd(projectId: string) {
  return useApiQuery("/api/projects/{project_id}/crowd", inProject(projectId), { refetchInterval: 3000 });
}

export function Overview({ projectId, paid }: { projectId: string; paid: boolean }) {
  const { data: status, failureReason } = useCrowd(projectId);
  if (!status?.segments) return <Problem text={failureReason?.message} />;
  const { totals, forecast } = status;
  const unfinished = status.finished < status.segments;
  const money = (cents?: number | null) => (cents == null ? null : formatMoney(cents, status.currency));
  const spent = totals.owed_cents + totals.paid_cents + totals.donated_cents + totals.fee_cents;
  const buttons = <Publishing projectId={projectId} status={status} />;
  return (
    <Section title="Progress" actions={buttons}>
      <Figures
        figures={{
          Finished: `${status.finished.toLocaleString("en")} of ${status.segments.toLocaleString("en")}`,
          "On offer": status.on_offer,
          "In work": status.in_work,
          "Last 24 hours": status.finished_last_day,
          "Projected finish": status.finish_at && formatDateTime(status.finish_at),
        }}
      />
      {paid && (
        <Figures
          figures={{
            Spent: money(spent),
            Reserved: money(status.reserved_cents),
            "Budget left": money(status.free_cents),
            "Projected cost": unfinished ? money(forecast?.total_cents) : null,
            "Pay per hour": money(forecast?.hourly_cents),
          }}
        />
      )}
      {paid && forecast && unfinished && <p class="muted">{explain(forecast, money)}</p>}
      {[...status.obstacles, ...status.warnings].map((text) => (
        <p class="working">{text}</p>
      ))}
      {!status.on_offer && !status.in_work && unfinished && (
        <p class="muted">
          {status.paused ? "Paused." : "Annotate a video yourself, or publish and invite workers."}
        </p>
      )}
    </Section>
  );
}

type Forecast = Omit<Schemas["Forecast"], "range_cents"> & { range_cents: number[] | null };

function explain(forecast: Forecast, money: (cents: number) => string | null): string {
  const { jobs, segment_cents, range_cents, covered_segments } = forecast;
  return [
    `Going by ${pluralize(jobs, "job")}, a segment costs ${money(segment_cents)}.`,
    range_cents && `The total is likely between ${range_cents.map(money).join(" and ")}.`,
    covered_segments !== null &&
      `The budget covers ${covered_segments.toLocaleString("en")} of the unfinished segments.`,
  ]
    .filter(Boolean)
    .join(" ");
}
