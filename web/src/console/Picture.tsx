import { useMediaUrl } from "../api/useMediaUrl";
import { api } from "./session";

/** A small picture of a video, or the room for one. */
export function Picture({ url }: { url?: string | null }) {
  return <span class="thumbnails">{url ? <Loading url={url} /> : <img alt="" />}</span>;
}

function Loading({ url }: { url: string }) {
  return <img src={useMediaUrl(api, url)} alt="" />;
}
