import type { Schemas } from "../../api/client";
import { Act, Ask, NumberField } from "../parts";
import { inProject } from "../project/ProjectPage";
import { api } from "../session";

interface Props {
  projectId: string;
  videoId?: string;
  /** Whether the project has a gold segment. */
  tested: boolean;
  paused: boolean;
  onChange(): void;
}

export function Publishing({ projectId, videoId, tested, paused, onChange }: Props) {
  const send = (body: Schemas["Publication"]) =>
    api
      .POST("/api/projects/{project_id}/publication", {
        ...inProject(projectId),
        body: { ...body, video_id: videoId },
      })
      .then(onChange);

  const publish = (field: (name: string) => string) =>
    send({
      action: field("segments") ? "pilot" : "publish",
      segments: Number(field("segments")) || undefined,
      without_gold: !!field("without_gold"),
    });

  return (
    <span class="line">
      <Ask
        button="Publish"
        look="primary"
        title="Offer segments to workers"
        action="Publish"
        onSubmit={publish}
      >
        <NumberField
          label="Only a pilot of this many, drawn at random, to learn the cost"
          name="segments"
          min={1}
          placeholder="all of them"
        />
        {!tested && (
          <label class="line">
            <input type="checkbox" name="without_gold" required /> There is no gold segment. Let workers in
            untested.
          </label>
        )}
      </Ask>
      <Act onAct={() => send({ action: paused ? "resume" : "pause" })}>{paused ? "Resume" : "Pause"}</Act>
      <Ask
        button="Withdraw"
        title="Withdraw from workers?"
        action="Withdraw"
        onSubmit={() => send({ action: "withdraw" })}
      >
        <p>Nobody can start a segment until you publish again. Work in hand can be finished, and is paid.</p>
      </Ask>
    </span>
  );
}
