import type { Schemas } from "../../api/client";
import { AsyncButton, DialogButton, NumberField } from "../forms";
import { inProject } from "../params";
import { refetch } from "../queries";
import { api } from "../session";

interface Props {
  projectId: string;
  status: Pick<Schemas["CrowdStatus"], "paused" | "on_offer" | "in_work" | "gold_segments">;
  /** The video to publish. Without it, the buttons are for the whole project. */
  video?: Pick<Schemas["VideoView"], "id" | "published" | "paused">;
  onChange?(): void;
}

export function Publishing({ projectId, status, video, onChange }: Props) {
  const { paused } = video ?? status;
  const underWay = paused || video?.published || status.on_offer + status.in_work > 0;
  const send = (body: Schemas["Publication"]) =>
    api
      .POST("/api/projects/{project_id}/publication", {
        ...inProject(projectId),
        body: { ...body, video_id: video?.id },
      })
      .then(() => {
        refetch("/api/projects/{project_id}/crowd");
        onChange?.();
      });

  const publish = (field: (name: string) => string) =>
    send({
      action: field("segments") ? "pilot" : "publish",
      segments: Number(field("segments")) || undefined,
      without_gold: !!field("without_gold"),
    });

  return (
    <span class="line">
      <DialogButton
        button="Publish"
        variant={video ? undefined : "primary"}
        title="Offer segments to workers"
        action="Publish"
        onSubmit={publish}
      >
        <NumberField
          label="How many? A random few make a pilot."
          name="segments"
          min={1}
          placeholder="all of them"
        />
        {!status.gold_segments && (
          <label class="line">
            <input type="checkbox" name="without_gold" required /> There is no gold segment. Let workers in
            untested.
          </label>
        )}
      </DialogButton>
      {underWay && (
        <>
          <AsyncButton onClick={() => send({ action: paused ? "resume" : "pause" })}>
            {paused ? "Resume" : "Pause"}
          </AsyncButton>
          <DialogButton
            button="Withdraw"
            title="Withdraw from workers?"
            action="Withdraw"
            onSubmit={() => send({ action: "withdraw" })}
          >
            <p>
              Nobody can start a segment until you publish again. Work in hand can be finished, and counts.
            </p>
          </DialogButton>
        </>
      )}
    </span>
  );
}
