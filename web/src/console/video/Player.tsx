import { useState } from "preact/hooks";
import { useMediaUrl } from "../../api/useMediaUrl";
import { useApiQuery } from "../queries";
import { api } from "../session";
import type { Video } from "./types";

/** Plays the video without boxes, a segment after another. */
export function Player({ video }: { video: Video }) {
  const [place, setPlace] = useState({ first: 0, goesOn: false });
  const params = { path: { video_id: video.id }, query: { first: place.first, limit: 1 } };
  const segment = useApiQuery("/api/videos/{video_id}/segments", { params }).data?.[0];
  const next = () => {
    const first = (place.first + 1) % video.segments;
    setPlace({ first, goesOn: first > 0 });
  };
  return (
    <div class="player">
      {segment && <Clip key={segment.id} segmentId={segment.id} autoplay={place.goesOn} onEnded={next} />}
    </div>
  );
}

function Clip({ segmentId, ...rest }: { segmentId: string; autoplay: boolean; onEnded(): void }) {
  const src = useMediaUrl(api, `/api/segments/${segmentId}/media`);
  return <video src={src} aria-label="The video" controls muted {...rest} />;
}
