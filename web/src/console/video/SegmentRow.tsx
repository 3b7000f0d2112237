import { useState } from "preact/hooks";
import { errorMessage, type Schemas } from "../../api/client";
import { formatMoney } from "../../ui/format";
import { AsyncButton } from "../forms";
import { Problem } from "../Loaded";
import { inSegment } from "../params";
import { Picture } from "../Picture";
import { api } from "../session";

type Segment = Schemas["SegmentView"];

interface Props {
  segment: Segment;
  onChange(): void;
}

const STATES = { open: "Open", working: "In work", partial: "Partly known", finished: "Finished" };

const updateSegment = (segment: Segment, body: Schemas["SegmentChange"]) =>
  api.PATCH("/api/segments/{segment_id}", { ...inSegment(segment.id), body });

export function SegmentRow({ segment, onChange }: Props) {
  const { id, number, first_frame, frames, state, jobs, excluded } = segment;
  return (
    <tr class={excluded ? "excluded" : undefined}>
      <td>{number + 1}</td>
      <td class="ends">
        <Picture url={`/api/segments/${id}/thumbnails/first`} />
        <Picture url={`/api/segments/${id}/thumbnails/last`} />
      </td>
      <td>
        {first_frame}–{first_frame + frames - 1}
      </td>
      <td class="text">
        <State segment={segment} />
        {segment.assignee && <div>Assigned to {segment.assignee}</div>}
        {jobs.map((job) => (
          <div key={job.id} class="muted">
            {job.holder} {outcome(job)}
          </div>
        ))}
      </td>
      <td>
        <UseSelect segment={segment} onChange={onChange} />
      </td>
      <td class="actions">
        <a class="button" href={`/work#segment=${id}`} aria-label={`Open segment ${number + 1}`}>
          {state === "finished"
            ? "Correct"
            : state === "partial"
              ? "Finish"
              : segment.proposed_by
                ? "Check"
                : "Annotate"}
        </a>
      </td>
    </tr>
  );
}

function State({ segment: { state, excluded, known_frames, proposed_by } }: { segment: Segment }) {
  if (excluded) return <div>Excluded: a gap in exports{state !== "open" && ". Its work is kept"}</div>;
  return (
    <div class={state}>
      {STATES[state]}
      {state === "open" && proposed_by && <span class="muted">, with tracks from {proposed_by}</span>}
      {known_frames && `: only frames ${known_frames.first}–${known_frames.last}`}
    </div>
  );
}

/** The row above a segment that starts a new shot, with a button to overrule the detected cut. */
export function CutRow({ segment, onChange }: Props) {
  return (
    <tr class="cut">
      <td colSpan={6}>
        {segment.continues
          ? "No cut after all: tracks run on."
          : `A cut before frame ${segment.first_frame}: tracks end here.`}{" "}
        <AsyncButton onClick={() => updateSegment(segment, { continues: !segment.continues }).then(onChange)}>
          {segment.continues ? "It is a cut" : "It is not a cut"}
        </AsyncButton>
      </td>
    </tr>
  );
}

function UseSelect({ segment, onChange }: Props) {
  const [problem, setProblem] = useState("");

  async function choose(use: string) {
    const path = "/api/segments/{segment_id}/gold";
    if (use === "test" || use === "practice")
      await api.PUT(path, { ...inSegment(segment.id), body: { practice: use === "practice" } });
    else if (segment.gold) await api.DELETE(path, inSegment(segment.id));
    if (segment.excluded !== (use === "excluded"))
      await updateSegment(segment, { excluded: !segment.excluded });
  }

  return (
    <>
      <select
        aria-label={`Use of segment ${segment.number + 1}`}
        value={segment.gold ?? (segment.excluded ? "excluded" : "")}
        onChange={(event) =>
          choose(event.currentTarget.value)
            .then(
              () => setProblem(""),
              (error) => setProblem(errorMessage(error)),
            )
            .finally(onChange)
        }
      >
        <option value="">Normal</option>
        <option value="excluded">Excluded</option>
        <option value="test">Gold</option>
        <option value="practice">Practice</option>
      </select>
      <Problem text={problem} />
    </>
  );
}

function outcome(job: Schemas["JobSummary"]): string {
  if (job.reason && job.state !== "leased") return `(${job.state}): ${job.reason}`;
  if (job.state === "leased") return "has not submitted yet";
  return job.earned_cents ? `earned ${formatMoney(job.earned_cents, job.currency)}` : "submitted";
}
