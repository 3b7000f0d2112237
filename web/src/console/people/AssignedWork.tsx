import { useState } from "preact/hooks";
import { pluralize } from "../../ui/format";
import { Section, Table } from "../layout";
import { Loaded } from "../Loaded";
import { inProject } from "../params";
import { useApiQuery } from "../queries";
import { AssignButton } from "./AssignButton";
import { OpenComments } from "./OpenComments";

const REFRESH = { refetchInterval: 10_000 };

export function AssignedWork({ projectId }: { projectId: string }) {
  const work = useApiQuery("/api/projects/{project_id}/assigned", inProject(projectId), REFRESH);
  const [outcome, setOutcome] = useState("");
  return (
    <Section title="Assigned work">
      <Loaded from={work}>
        {(list) =>
          list.length ? (
            <Table headings={["Person", "Video", "Segments to do", ""]}>
              {list.map(({ person_id, name, video_id, video_name, segments, unpublished }) => (
                <tr key={person_id + video_id}>
                  <td class="text">{name}</td>
                  <td class="text">
                    <a href={`#/videos/${video_id}`}>{video_name}</a>
                  </td>
                  <td>
                    {segments} {unpublished > 0 && <span class="working">({unpublished} not on offer)</span>}
                  </td>
                  <td class="actions">
                    <AssignButton
                      projectId={projectId}
                      button="Move"
                      title={`Move ${name}’s part of ${video_name}`}
                      which={() => ({ video_id, from_person_id: person_id })}
                      onDone={setOutcome}
                    />
                  </td>
                </tr>
              ))}
            </Table>
          ) : (
            <p class="muted">Nothing is assigned. Open a video, and press Assign above its segments.</p>
          )
        }
      </Loaded>
      {outcome && <p role="status">{outcome}</p>}
    </Section>
  );
}

/** A member's assigned segments and open comments, in every project. It is empty if they have none. */
export function OwnWork() {
  const work = useApiQuery("/api/assigned", undefined, REFRESH).data;
  return (
    <>
      {!!work?.length && (
        <Section title="Assigned to you">
          <ul class="rows">
            {work.map(({ video_id, video_name, segments, next_segment_id }) => (
              <li key={video_id}>
                <span>{video_name}</span>
                <span class="muted">{pluralize(segments, "segment")} to do</span>
                <a class="button" href={`/work#segment=${next_segment_id}`}>
                  Open the next
                </a>
              </li>
            ))}
          </ul>
        </Section>
      )}
      <OpenComments title="Your open comments" query={{ mine: true }} />
    </>
  );
}
