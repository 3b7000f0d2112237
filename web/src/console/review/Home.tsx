import { Section } from "../layout";
import { Loaded } from "../Loaded";
import { inProject } from "../params";
import { useApiQuery } from "../queries";
import { Progress } from "../video/Progress";
import type { Project } from "./types";

/** A reviewer's start page: every project's videos, linked to their review pages. */
export function ReviewerHome() {
  const projects = useApiQuery("/api/projects");
  return (
    <Loaded from={projects}>
      {(list) => (
        <>
          {list.map((project) => (
            <Videos key={project.id} project={project} />
          ))}
          {!list.length && <p class="muted">There is nothing to review until an operator adds a project.</p>}
        </>
      )}
    </Loaded>
  );
}

function Videos({ project }: { project: Project }) {
  const videos = useApiQuery("/api/projects/{project_id}/videos", inProject(project.id));
  return (
    <Section title={project.name}>
      {project.instructions && (
        <details>
          <summary>Instructions</summary>
          <p class="instructions-text">{project.instructions}</p>
        </details>
      )}
      <Loaded from={videos}>
        {(list) => (
          <ul class="rows">
            {list.map((video) => (
              <li key={video.id}>
                <a href={`#/videos/${video.id}/review`}>{video.name}</a>
                <Progress video={video} />
              </li>
            ))}
            {!list.length && <li class="muted">This project has no videos yet.</li>}
          </ul>
        )}
      </Loaded>
    </Section>
  );
}
