import type { Schemas } from "../../api/client";
import { pluralize } from "../../ui/format";
import { Table } from "../layout";

type Detector = Schemas["DetectorView"];

const [WIDTH, HEIGHT, LEFT, RIGHT, TOP, BOTTOM] = [640, 200, 44, 24, 12, 40];

const percent = (share: number) => `${Math.round(share * 100)}%`;

export function Detectors({ detectors }: { detectors: Detector[] }) {
  return (
    <>
      <p class="muted">
        A score is the share of boxes that are right and on the right track, on finished segments that the
        detector did not learn from.
      </p>
      <Curve detectors={detectors.filter(({ score }) => score !== null)} />
      <Table headings={["Detector", "Score", ""]}>
        {[...detectors].reverse().map(({ id, name, score, scored_segments, in_use, error }) => (
          <tr key={id}>
            <td class="text">{name}</td>
            <td>
              {score === null ? (
                <span class="muted">Not scored</span>
              ) : (
                `${percent(score)} on ${pluralize(scored_segments, "segment")}`
              )}
            </td>
            <td class="text">{error ? <span class="problem">{error}</span> : in_use && <b>In use</b>}</td>
          </tr>
        ))}
      </Table>
    </>
  );
}

/** The learned detectors' scores in order, and the pretrained one's as a level line. */
function Curve({ detectors }: { detectors: Detector[] }) {
  const learned = detectors.filter(({ kind }) => kind === "learned");
  const pretrained = detectors.filter(({ kind }) => kind === "pretrained").at(-1);
  if (!learned.length) return null;
  const x = (index: number) => LEFT + ((index + 0.5) * (WIDTH - LEFT - RIGHT)) / learned.length;
  const y = (score: number) => TOP + (1 - score) * (HEIGHT - TOP - BOTTOM);
  const level = (score: number) => ({ x1: LEFT, x2: WIDTH - RIGHT, y1: y(score), y2: y(score) });
  return (
    <svg class="curve" viewBox={`0 0 ${WIDTH} ${HEIGHT}`} role="img" aria-label="Score by finished segments">
      {[0, 0.5, 1].map((score) => (
        <>
          <line {...level(score)} />
          <text x={LEFT - 8} y={y(score) + 4} text-anchor="end">
            {percent(score)}
          </text>
        </>
      ))}
      {pretrained && (
        <>
          <line class="pretrained" {...level(pretrained.score!)} />
          <text x={WIDTH - RIGHT} y={y(pretrained.score!) - 5} text-anchor="end">
            pretrained
          </text>
        </>
      )}
      <polyline points={learned.map(({ score }, index) => `${x(index)},${y(score!)}`).join(" ")} />
      {learned.map(({ score, finished }, index) => (
        <>
          <circle cx={x(index)} cy={y(score!)} r={4} />
          <text x={x(index)} y={HEIGHT - BOTTOM + 16} text-anchor="middle">
            {finished}
          </text>
        </>
      ))}
      <text x={(LEFT + WIDTH - RIGHT) / 2} y={HEIGHT - 4} text-anchor="middle">
        finished segments that it learned from
      </text>
    </svg>
  );
}
