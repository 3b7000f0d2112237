import { AssignedWork } from "./AssignedWork";
import { OpenComments } from "./OpenComments";
import { TeamFigures } from "./TeamFigures";
import "./people.css";

export function People({ projectId }: { projectId: string }) {
  return (
    <>
      <AssignedWork projectId={projectId} />
      <OpenComments title="Open comments" query={{ project_id: projectId }} />
      <TeamFigures projectId={projectId} />
    </>
  );
}
