import { body, type Schemas } from "../../api/client";
import { useCrowd } from "../crowd/Overview";
import { Publishing } from "../crowd/Publishing";
import { Delete } from "../Delete";
import { Loaded, useLoading } from "../loading";
import { Ask, count, Section } from "../parts";
import { inProject } from "../project/ProjectPage";
import { readSchedule, ScheduleFields } from "../ScheduleFields";
import { api } from "../session";
import { Exports } from "./Exports";
import { IgnoreRegions } from "./IgnoreRegions";
import { Imports } from "./Imports";
import { Progress, refreshPause } from "./Progress";
import { Segments } from "./Segments";

export type Video = Schemas["VideoView"];

export const inVideo = (video_id: string) => ({ params: { path: { video_id } } });

export function VideoPage({ id }: { id: string }) {
  const loading = useLoading(
    async () => {
      const video = (await body(api.GET("/api/videos/{video_id}", inVideo(id)))) as Video;
      return {
        video,
        project: await body(api.GET("/api/projects/{project_id}", inProject(video.project_id))),
      };
    },
    ({ video }) => refreshPause(video),
  );
  const change = (body: Schemas["VideoChange"]) =>
    api.PATCH("/api/videos/{video_id}", { ...inVideo(id), body }).then(loading.reload);

  async function remove(projectId: string, discard_work: boolean) {
    await api.DELETE("/api/videos/{video_id}", {
      params: { path: { video_id: id }, query: { discard_work } },
    });
    location.hash = `#/projects/${projectId}`;
  }

  return (
    <Loaded from={loading}>
      {({ video, project }) => (
        <>
          <h1>
            <a href={`#/projects/${project.id}`}>{project.name}</a> / {video.name}
          </h1>
          <div class="line summary">
            {video.width > 0 && (
              <span class="muted">
                {video.width} × {video.height}, {count(video.frames, "frame")}
              </span>
            )}
            <Progress video={video} />
            <Ask
              button="Schedule"
              title="Key frames for this video"
              action="Save"
              onSubmit={(field) =>
                change({ schedule: readSchedule(field, video.schedule ?? project.schedule) })
              }
            >
              <ScheduleFields schedule={video.schedule} inherited={project.schedule} />
            </Ask>
            {video.segments > 0 && <IgnoreRegions video={video} change={change} />}
            {video.segments > 0 && (
              <a class="button primary" href={`#/videos/${id}/review`}>
                Review
              </a>
            )}
            <Delete what="video" remove={(discard) => remove(project.id, discard)} />
          </div>
          {video.segments > 0 && (
            <>
              <Exports project={project} video={video} />
              <Imports video={video} />
              <Offer video={video} onChange={loading.reload} />
              <Segments video={video} />
            </>
          )}
        </>
      )}
    </Loaded>
  );
}

function Offer({ video, onChange }: { video: Video; onChange(): void }) {
  const tested = !!useCrowd(video.project_id).value?.gold_segments;
  const state = video.paused ? "Paused" : video.published ? "Published" : "Not published";
  const buttons = (
    <Publishing
      projectId={video.project_id}
      videoId={video.id}
      tested={tested}
      paused={video.paused}
      onChange={onChange}
    />
  );
  return <Section title={`${state} for workers`} actions={buttons} />;
}
