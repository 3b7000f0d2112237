import { useEffect } from "preact/hooks";
import { Route, Switch } from "wouter-preact";
import { body, type Schemas } from "../../api/client";
import { Gold } from "../crowd/Gold";
import { Overview } from "../crowd/Overview";
import { Workers } from "../crowd/Workers";
import { Data } from "../data/Data";
import { DeleteButton } from "../DeleteButton";
import { Loaded } from "../Loaded";
import { Money } from "../money/Money";
import { inProject } from "../params";
import { People } from "../people/People";
import { Proposals } from "../proposals/Proposals";
import { refetch, useApiQuery } from "../queries";
import { api } from "../session";
import { Exports } from "../video/Exports";
import { Examples } from "./Examples";
import { FolderImport } from "./FolderImport";
import { Invitations } from "./Invitations";
import { Labels } from "./Labels";
import { rebased } from "./rebase";
import { Settings } from "./Settings";
import { Videos } from "./Videos";
import { Webhooks } from "./Webhooks";

const TABS = {
  "": "Videos",
  labels: "Labels",
  proposals: "Proposals",
  gold: "Gold",
  workers: "Workers",
  people: "People",
  money: "Money",
  data: "Data",
  export: "Export",
  settings: "Settings",
};

export function ProjectPage({ id, tab }: { id: string; tab: string }) {
  const path = "/api/projects/{project_id}";
  const query = useApiQuery(path, inProject(id), { refetchInterval: false }); // Forms are filled from it.
  useEffect(() => void (query.data && refetch(path)), [tab]);
  async function change(wanted: Schemas["ProjectChange"]) {
    const current = await body(api.GET(path, inProject(id)));
    await api.PATCH(path, { ...inProject(id), body: rebased(wanted, query.data!, current) });
    refetch(path);
  }
  async function remove(discard_work: boolean) {
    await api.DELETE(path, {
      params: { path: { project_id: id }, query: { discard_work } },
    });
    location.hash = "#/";
  }
  return (
    <Loaded from={query}>
      {(project) => (
        <>
          <h1>{project.name}</h1>
          <nav class="tabs" aria-label="Project">
            {Object.entries(TABS)
              .filter(([name]) => name !== "money" || project.paid || tab === name)
              .map(([name, text]) => (
                <a href={`#/projects/${id}/${name}`} aria-current={name === tab ? "page" : undefined}>
                  {text}
                </a>
              ))}
          </nav>
          <Switch location={`/${tab}`}>
            <Route path="/labels">
              <Labels key={JSON.stringify(project.labels)} project={project} change={change} />
            </Route>
            <Route path="/proposals">
              <Proposals project={project} change={change} />
            </Route>
            <Route path="/gold">
              <Gold project={project} change={change} />
            </Route>
            <Route path="/workers">
              <Workers project={project} />
              <Invitations projectId={id} />
            </Route>
            <Route path="/people">
              <People projectId={id} />
            </Route>
            <Route path="/money">
              <Money project={project} change={change} />
            </Route>
            <Route path="/data">
              <Data project={project} />
            </Route>
            <Route path="/export">
              <Exports project={project} />
            </Route>
            <Route path="/settings">
              <Settings project={project} change={change} />
              <Examples projectId={id} />
              <Webhooks projectId={id} />
              <p class="line">
                {!project.paid && (
                  <a class="button" href={`#/projects/${id}/money`}>
                    Set up pay
                  </a>
                )}
                <DeleteButton what="project" remove={remove} />
              </p>
            </Route>
            <Route>
              <Overview projectId={id} paid={project.paid} />
              <Videos projectId={id} />
              <FolderImport projectId={id} />
            </Route>
          </Switch>
        </>
      )}
    </Loaded>
  );
}
