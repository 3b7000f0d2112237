import { useQuery } from "@tanstack/preact-query";
import { body, type Schemas } from "../../api/client";
import { pluralize } from "../../ui/format";
import { useCrowd } from "../crowd/Overview";
import { Publishing } from "../crowd/Publishing";
import { DeleteButton } from "../DeleteButton";
import { DialogButton } from "../forms";
import { Section } from "../layout";
import { Loaded } from "../Loaded";
import { inProject, inVideo } from "../params";
import { readSchedule, ScheduleFields } from "../ScheduleFields";
import { refetch } from "../queries";
import { api } from "../session";
import { AnnotateButton, isUnfinished } from "./AnnotateButton";
import { Exports } from "./Exports";
import { IgnoreRegions } from "./IgnoreRegions";
import { Imports } from "./Imports";
import { Player } from "./Player";
import { Progress, pollInterval } from "./Progress";
import { Segments } from "./Segments";
import type { Video } from "./types";

async function load(id: string) {
  const video = (await body(api.GET("/api/videos/{video_id}", inVideo(id)))) as Video;
  return { video, project: await body(api.GET("/api/projects/{project_id}", inProject(video.project_id))) };
}

const reload = () => refetch("/api/videos/{video_id}");

export function VideoPage({ id }: { id: string }) {
  const query = useQuery({
    queryKey: ["/api/videos/{video_id}", id, "with project"],
    queryFn: () => load(id),
    refetchInterval: ({ state }) => state.data && pollInterval(state.data.video),
  });
  const change = (body: Schemas["VideoChange"]) =>
    api.PATCH("/api/videos/{video_id}", { ...inVideo(id), body }).then(reload);

  async function remove(projectId: string, discard_work: boolean) {
    await api.DELETE("/api/videos/{video_id}", {
      params: { path: { video_id: id }, query: { discard_work } },
    });
    location.hash = `#/projects/${projectId}`;
  }

  return (
    <Loaded from={query}>
      {({ video, project }) => (
        <>
          <div class="line title">
            <h1>
              <a href={`#/projects/${project.id}`}>{project.name}</a> / {video.name}
            </h1>
            {video.width > 0 && (
              <span class="muted">
                {video.width} × {video.height}, {pluralize(video.frames, "frame")}
              </span>
            )}
          </div>
          {video.segments > 0 && <Player video={video} />}
          <div class="line summary">
            <Progress video={video} />
            <DialogButton
              button="Rename"
              title="Rename this video"
              action="Rename"
              onSubmit={(field) => change({ name: field("name") })}
            >
              <label>
                Name
                <input name="name" required defaultValue={video.name} />
              </label>
            </DialogButton>
            <DialogButton
              button="Schedule"
              title="Key frames for this video"
              action="Save"
              onSubmit={(field) =>
                change({ schedule: readSchedule(field, video.schedule ?? project.schedule) })
              }
            >
              <ScheduleFields schedule={video.schedule} inherited={project.schedule} />
            </DialogButton>
            {video.segments > 0 && <IgnoreRegions video={video} change={change} />}
            <DeleteButton what="video" remove={(discard) => remove(project.id, discard)} />
            {video.segments > 0 && (
              <a class={isUnfinished(video) ? "button" : "button primary"} href={`#/videos/${id}/review`}>
                Review
              </a>
            )}
            <AnnotateButton video={video} variant="primary" />
          </div>
          {video.segments > 0 && (
            <>
              <Segments video={video} />
              {video.finished_segments + video.partial_segments > 0 && (
                <Exports project={project} video={video} />
              )}
              <Imports video={video} />
              <PublishingSection video={video} />
            </>
          )}
        </>
      )}
    </Loaded>
  );
}

function PublishingSection({ video }: { video: Video }) {
  const status = useCrowd(video.project_id).data;
  const state = video.paused ? "Paused" : video.published ? "Published" : "Not published";
  const buttons = status && (
    <Publishing projectId={video.project_id} status={status} video={video} onChange={reload} />
  );
  return <Section title={`${state} for workers`} actions={buttons} />;
}
