import { useState } from "preact/hooks";
import { body, type Schemas } from "../../api/client";
import { formatMoney } from "../../ui/money";
import { Loaded, useLoading } from "../loading";
import { Section } from "../parts";
import { api } from "../session";
import type { Video } from "./VideoPage";

const PAGE = 100;
const STATES = { open: "Open", working: "In work", finished: "Finished" };

export function Segments({ video }: { video: Video }) {
  const [first, setFirst] = useState(0);
  const pager = video.segments > PAGE && (
    <span class="line">
      <button disabled={first === 0} onClick={() => setFirst(first - PAGE)}>
        Earlier
      </button>
      <button disabled={first + PAGE >= video.segments} onClick={() => setFirst(first + PAGE)}>
        Later
      </button>
    </span>
  );
  return (
    <Section title="Segments" actions={pager}>
      <Page key={first} videoId={video.id} first={first} />
    </Section>
  );
}

function Page({ videoId, first }: { videoId: string; first: number }) {
  const params = { path: { video_id: videoId }, query: { first, limit: PAGE } };
  const segments = useLoading(
    () => body(api.GET("/api/videos/{video_id}/segments", { params })),
    () => 1500,
  );
  return (
    <Loaded from={segments}>
      {(list) => (
        <table>
          <thead>
            <tr>
              {["Segment", "Frames", "Shot", "State", "Who", ""].map((heading) => (
                <th>{heading}</th>
              ))}
            </tr>
          </thead>
          <tbody>
            {list.map(({ id, number, first_frame, frames, shot, state, jobs }) => (
              <tr key={id}>
                <td>{number + 1}</td>
                <td>
                  {first_frame}–{first_frame + frames - 1}
                </td>
                <td>{shot + 1}</td>
                <td class={state}>{STATES[state]}</td>
                <td>
                  {jobs.map((job) => (
                    <div key={job.id}>
                      {job.holder} <span class="muted">{outcome(job)}</span>
                    </div>
                  ))}
                </td>
                <td>
                  <a class="button" href={`/work#segment=${id}`} aria-label={`Open segment ${number + 1}`}>
                    {state === "finished" ? "Correct" : "Annotate"}
                  </a>
                </td>
              </tr>
            ))}
          </tbody>
        </table>
      )}
    </Loaded>
  );
}

function outcome(job: Schemas["JobSummary"]): string {
  if (job.state === "returned") return `returned it: ${job.reason}`;
  if (job.state === "leased") return "has not submitted yet";
  return job.earned_cents ? `earned ${formatMoney(job.earned_cents, job.currency)}` : "submitted";
}
