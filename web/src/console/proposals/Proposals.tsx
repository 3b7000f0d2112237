import type { Schemas } from "../../api/client";
import { pluralize } from "../../ui/format";
import { AsyncButton, DialogButton } from "../forms";
import { Section } from "../layout";
import { Loaded } from "../Loaded";
import { inProject } from "../params";
import type { ProjectProps } from "../project/types";
import { refetch, useApiQuery } from "../queries";
import { api } from "../session";
import { Notes } from "../video/Exports";
import { Detectors } from "./Detectors";
import { Source } from "./Source";
import "./proposals.css";

type View = Schemas["ProposalsView"];

const PATH = "/api/projects/{project_id}/proposals";

export function Proposals({ project, change }: ProjectProps) {
  const query = useApiQuery(PATH, inProject(project.id), { refetchInterval: 2000 });
  const ask = (action: Schemas["ProposalsRequest"]["action"]) =>
    api.POST(PATH, { ...inProject(project.id), body: { action } }).then(() => refetch(PATH));
  const { source } = project.proposing;
  return (
    <>
      <Loaded from={query}>
        {(view) => (
          <>
            <Section
              title="Proposed tracks"
              actions={
                <div class="line">
                  {view.proposed_segments > 0 && <WithdrawButton withdraw={() => ask("withdraw")} />}
                  {source !== "off" && <AsyncButton onClick={() => ask("again")}>Propose again</AsyncButton>}
                  {view.least_sure_segment && (
                    <a class="button primary" href={`/work#segment=${view.least_sure_segment}`}>
                      Check the least sure segment
                    </a>
                  )}
                </div>
              }
            >
              <Status view={view} />
            </Section>
            {view.detectors.length > 0 && (
              <Section
                title="Detectors"
                actions={
                  (source === "auto" || source === "learned") && (
                    <AsyncButton onClick={() => ask("learn")}>Learn now</AsyncButton>
                  )
                }
              >
                <Detectors detectors={view.detectors} />
              </Section>
            )}
          </>
        )}
      </Loaded>
      <Source project={project} change={change} />
    </>
  );
}

function Status({ view }: { view: View }) {
  return (
    <>
      <p>
        {view.proposed_segments.toLocaleString("en")} of{" "}
        {pluralize(view.unfinished_segments, "unfinished segment")}{" "}
        {view.proposed_segments === 1 ? "has" : "have"} proposed tracks.
        {view.waiting_segments > 0 &&
          ` The detector has ${pluralize(view.waiting_segments, "segment")} to go.`}{" "}
        <span class="muted">They count only once a person has checked and submitted them.</span>
      </p>
      {view.activities.map(({ text, progress }) => (
        <p class="line" role="status">
          {progress === null ? (
            <progress key="unknown" aria-label={text} />
          ) : (
            <progress aria-label={text} value={progress} />
          )}
          {text}
        </p>
      ))}
      <Notes notes={view.notes} />
    </>
  );
}

function WithdrawButton({ withdraw }: { withdraw(): Promise<void> }) {
  return (
    <DialogButton button="Withdraw" title="Withdraw all proposals?" action="Withdraw" onSubmit={withdraw}>
      <p>
        New jobs begin empty until you propose again. Imported proposals go too, and would have to be imported
        again. Jobs that have begun keep their tracks.
      </p>
    </DialogButton>
  );
}
