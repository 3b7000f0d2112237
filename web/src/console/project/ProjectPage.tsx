import { body, type Schemas } from "../../api/client";
import { Gold } from "../crowd/Gold";
import { Overview } from "../crowd/Overview";
import { Workers } from "../crowd/Workers";
import { Delete } from "../Delete";
import { Loaded, useLoading } from "../loading";
import { Money } from "../money/Money";
import { inProject } from "../params";
import { api } from "../session";
import { Exports } from "../video/Exports";
import { Examples } from "./Examples";
import { Invitations } from "./Invitations";
import { Labels } from "./Labels";
import { rebased } from "./rebase";
import { Settings } from "./Settings";
import { Videos } from "./Videos";
import { Webhooks } from "./Webhooks";

export interface ProjectProps {
  project: Schemas["ProjectView"];
  change(change: Schemas["ProjectChange"]): Promise<unknown>;
}

const TABS = {
  "": "Videos",
  labels: "Labels",
  gold: "Gold",
  workers: "Workers",
  money: "Money",
  export: "Export",
  settings: "Settings",
};

export function ProjectPage({ id, tab }: { id: string; tab: string }) {
  const load = () => body(api.GET("/api/projects/{project_id}", inProject(id)));
  const loading = useLoading(load, undefined, tab);
  async function change(wanted: Schemas["ProjectChange"]) {
    const body = rebased(wanted, loading.value!, await load());
    await api.PATCH("/api/projects/{project_id}", { ...inProject(id), body });
    loading.reload();
  }
  async function remove(discard_work: boolean) {
    await api.DELETE("/api/projects/{project_id}", {
      params: { path: { project_id: id }, query: { discard_work } },
    });
    location.hash = "#/";
  }
  return (
    <Loaded from={loading}>
      {(project) => (
        <>
          <h1>{project.name}</h1>
          <nav class="tabs" aria-label="Project">
            {Object.entries(TABS).map(([name, text]) => (
              <a href={`#/projects/${id}/${name}`} aria-current={name === tab ? "page" : undefined}>
                {text}
              </a>
            ))}
          </nav>
          {tab === "labels" ? (
            <Labels key={JSON.stringify(project.labels)} project={project} change={change} />
          ) : tab === "workers" ? (
            <>
              <Workers project={project} />
              <Invitations projectId={id} />
            </>
          ) : tab === "gold" ? (
            <Gold project={project} change={change} />
          ) : tab === "money" ? (
            <Money project={project} change={change} />
          ) : tab === "export" ? (
            <Exports project={project} />
          ) : tab === "settings" ? (
            <>
              <Settings project={project} change={change} />
              <Examples projectId={id} />
              <Webhooks projectId={id} />
              <p>
                <Delete what="project" remove={remove} />
              </p>
            </>
          ) : (
            <>
              <Overview projectId={id} />
              <Videos projectId={id} />
            </>
          )}
        </>
      )}
    </Loaded>
  );
}
