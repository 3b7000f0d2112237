import { pluralize } from "../../ui/format";
import { NumberField, SettingsForm } from "../forms";
import { Section, Table } from "../layout";
import { Loaded } from "../Loaded";
import { inProject } from "../params";
import type { ProjectProps } from "../project/types";
import { useApiQuery } from "../queries";
import { useCrowd } from "./Overview";

const percent = (part: number, whole: number) => (whole ? `${Math.round((100 * part) / whole)}%` : "–");

export function Gold({ project, change }: ProjectProps) {
  const golds = useApiQuery("/api/projects/{project_id}/gold", inProject(project.id));
  const warnings = useCrowd(project.id).data?.warnings;
  const nameOf = (id: string) => project.labels.find((label) => label.id === id)?.name;
  return (
    <>
      <Section title="Gold segments">
        <p class="muted">
          Every new worker must pass the test, and the other gold segments are hidden in their later work.
          Annotate or import typical segments, best ones in which objects come and go, then mark them as gold
          on their video’s page. Have five or more.
        </p>
        {warnings?.map((text) => (
          <p class="working">{text}</p>
        ))}
        <Loaded from={golds}>
          {(list) =>
            list.length > 0 && (
              <Table headings={["Segment", "Tried", "Passed", "At first try", "Most failed"]}>
                {list.map((gold) => (
                  <tr key={gold.segment_id}>
                    <td class="text">
                      <a href={`/work#segment=${gold.segment_id}`}>
                        {gold.video_name}, segment {gold.number + 1}
                      </a>
                      {gold.practice && <span class="muted"> (practice)</span>}
                      {gold.is_test && <span class="muted"> (the test)</span>}
                      {gold.unfit && <div class="working">{gold.unfit}</div>}
                    </td>
                    <td>{gold.tried}</td>
                    <td>{percent(gold.passed, gold.tried)}</td>
                    <td>{percent(gold.passed_at_once, gold.tried)}</td>
                    <td class="text">
                      {gold.most_failed
                        .map(
                          ({ label, number, failures }) =>
                            `${nameOf(label)} ${number} (${pluralize(failures, "time")})`,
                        )
                        .join(", ")}
                    </td>
                  </tr>
                ))}
              </Table>
            )
          }
        </Loaded>
      </Section>
      <GradingRules project={project} change={change} />
    </>
  );
}

function GradingRules({ project, change }: ProjectProps) {
  const { grading, recheck_share } = project.crowd;
  const share = (label: string, name: string, value: number) => (
    <NumberField label={`${label}, in %`} name={name} step="any" value={Number((100 * value).toFixed(4))} />
  );

  function save(field: (name: string) => string) {
    const own = project.labels.filter(({ id }) => field(`iou-${id}`));
    return change({
      crowd: {
        recheck_share: Number(field("recheck_share")) / 100,
        grading: {
          ...grading,
          least_iou: Number(field("least_iou")),
          right_frames: Number(field("right_frames")) / 100,
          grace_frames: Number(field("grace_frames")),
          wrong_tracks: Number(field("wrong_tracks")) / 100,
          label_iou: Object.fromEntries(own.map(({ id }) => [id, Number(field(`iou-${id}`))])),
        },
      },
    });
  }

  return (
    <SettingsForm title="The test" values={project} onSubmit={save}>
      <div class="fields">
        <NumberField label="Least IoU" name="least_iou" step="any" value={grading.least_iou} />
        {share("Right frames per track", "right_frames", grading.right_frames)}
        <NumberField label="Grace frames at each end" name="grace_frames" value={grading.grace_frames} />
        {share("Wrong tracks allowed", "wrong_tracks", grading.wrong_tracks)}
        {share("Later jobs that are gold", "recheck_share", recheck_share)}
      </div>
      <details>
        <summary>IoU by label</summary>
        <div class="fields">
          {project.labels.map(({ id, name }) => (
            <NumberField
              label={name}
              name={`iou-${id}`}
              step="any"
              value={grading.label_iou[id]}
              placeholder="as above"
            />
          ))}
        </div>
      </details>
    </SettingsForm>
  );
}
