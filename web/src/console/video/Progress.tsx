import type { Schemas } from "../../api/client";
import { pluralize } from "../../ui/format";

type Video = Pick<
  Schemas["VideoView"],
  "state" | "error" | "progress" | "segments" | "finished_segments" | "partial_segments" | "excluded_segments"
>;

/** How often to fetch a video's state, in ms. */
export function pollInterval(video: Video): number {
  return video.state === "queued" || video.state === "cutting" ? 500 : 3000;
}

export function Progress({ video }: { video: Video }) {
  if (video.state === "failed") return <span class="problem">{video.error}</span>;
  const wanted = video.segments - video.excluded_segments;
  const others = Object.entries({ "partly known": video.partial_segments, excluded: video.excluded_segments })
    .map(([kind, amount]) => (amount ? `, ${amount} ${kind}` : ""))
    .join("");
  const [text, share] =
    video.state === "ready"
      ? [
          `${video.finished_segments} of ${pluralize(wanted, "segment")} finished${others}`,
          video.finished_segments / (wanted || 1),
        ]
      : [video.state === "queued" ? "Waiting to be cut" : "Cutting", video.progress];
  return (
    <label class="progress">
      {text} <progress class={video.state} value={share} />
    </label>
  );
}
