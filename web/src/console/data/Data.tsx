import { useEffect, useState } from "preact/hooks";
import type { Schemas } from "../../api/client";
import { pluralize } from "../../ui/format";
import { Section, Table } from "../layout";
import { Loaded, Problem } from "../Loaded";
import { inProject, inVideo } from "../params";
import { refetch, useApiQuery } from "../queries";
import { api } from "../session";
import { HeatMap, Histogram } from "./charts";
import "./data.css";
import { Gallery } from "./Gallery";

type Stats = Schemas["Stats"];
type Project = Schemas["ProjectView"];

const STATS = "/api/projects/{project_id}/stats";
const SIDES = ["train", "val", "test"] as const;

const number = (count: number) => count.toLocaleString("en");

export function Data({ project }: { project: Project }) {
  const [validation, setValidation] = useState(0.2);
  const params = { path: { project_id: project.id }, query: { validation } };
  const query = useApiQuery(
    STATS,
    { params },
    { refetchInterval: 3000, placeholderData: (before) => before },
  );
  const uncounted = query.data?.uncounted_videos ?? 0;
  // If this fails, the server counts them a little later by itself.
  useEffect(
    () => void (uncounted && api.POST(STATS, inProject(project.id)).catch(() => {})),
    [uncounted > 0],
  );
  const share = (
    <label class="line">
      Kept for validation (%)
      <input
        type="number"
        min={0}
        max={99}
        defaultValue={20}
        onChange={({ currentTarget: input }) =>
          input.reportValidity() && setValidation(Number(input.value) / 100)
        }
      />
    </label>
  );
  return (
    <Loaded from={query}>
      {(stats) => (
        <div class="data">
          <Section title="Labels" actions={share}>
            {uncounted > 0 && (
              <p class="line" role="status">
                <progress aria-label="Counting" /> Counting the latest work on {pluralize(uncounted, "video")}
              </p>
            )}
            {stats.videos.length ? (
              <Counts stats={stats} />
            ) : (
              !uncounted && <p class="muted">No segment is finished yet.</p>
            )}
          </Section>
          {stats.labels.some((label) => label.boxes) && <OneLabel project={project} stats={stats} />}
          {stats.videos.length > 0 && <Videos stats={stats} />}
        </div>
      )}
    </Loaded>
  );
}

function Counts({ stats }: { stats: Stats }) {
  const sides = SIDES.filter((side) => side !== "test" || stats.frames.test);
  return (
    <>
      {stats.warnings.map((warning) => (
        <p class="working">Warning: {warning}.</p>
      ))}
      <Table headings={["Label", "Tracks", ...sides, "Boxes", ...sides]}>
        {stats.labels.map((label) => (
          <tr>
            <td>{label.name}</td>
            {(["tracks", "boxes"] as const).map((what) => (
              <>
                <td>{number(label[what])}</td>
                {sides.map((side) => (
                  <td class="muted">{number(label[`${what}_by_side`][side])}</td>
                ))}
              </>
            ))}
          </tr>
        ))}
      </Table>
      <p class="muted">
        Frames: {sides.map((side) => `${number(stats.frames[side])} in ${side}`).join(", ")}.
      </p>
    </>
  );
}

function OneLabel({ project, stats }: { project: Project; stats: Stats }) {
  const [name, setName] = useState<string>();
  const used = stats.labels.filter((label) => label.boxes);
  const label = used.find((each) => each.name === name) ?? used[0]!;
  const choice = (
    <select
      aria-label="Label to show"
      value={label.name}
      onChange={(event) => setName(event.currentTarget.value)}
    >
      {used.map((each) => (
        <option value={each.name}>{each.name}</option>
      ))}
    </select>
  );
  return (
    <Section title="Sizes, places and examples" actions={choice}>
      <div class="charts">
        <Histogram title="Boxes by size, in pixels" edges={stats.size_edges} counts={label.sizes} />
        <Histogram title="Tracks by length, in frames" edges={stats.length_edges} counts={label.lengths} />
        <HeatMap title="Where in the picture" grid={label.places} />
      </div>
      <Gallery key={label.name} project={project} label={label} onChange={() => refetch(STATS)} />
    </Section>
  );
}

function Videos({ stats }: { stats: Stats }) {
  const [problem, setProblem] = useState("");
  const pin = (id: string, side: string) =>
    api
      .PATCH("/api/videos/{video_id}", {
        ...inVideo(id),
        body: { split: SIDES.find((one) => one === side) ?? null },
      })
      .then(
        () => (setProblem(""), refetch(STATS)),
        (error: Error) => setProblem(error.message),
      );
  return (
    <Section title="Split by video">
      <Problem text={problem} />
      <Table headings={["Video", "Frames", "Tracks", "Boxes", "Side"]}>
        {stats.videos.map((video) => (
          <tr key={video.id}>
            <td>
              <a href={`#/videos/${video.id}`}>{video.name}</a>
            </td>
            {[video.frames, video.tracks, video.boxes].map((count) => (
              <td>{number(count)}</td>
            ))}
            <td>
              <select
                aria-label={`Side of ${video.name}`}
                value={video.pinned ? video.side : ""}
                onChange={(event) => pin(video.id, event.currentTarget.value)}
              >
                <option value="">automatic{video.pinned ? "" : `: ${video.side}`}</option>
                {SIDES.map((side) => (
                  <option value={side}>always {side}</option>
                ))}
              </select>
            </td>
          </tr>
        ))}
      </Table>
    </Section>
  );
}
