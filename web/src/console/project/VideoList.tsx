import { useState } from "preact/hooks";
import type { Schemas } from "../../api/client";
import { Picture } from "../Picture";
import { AnnotateButton, isUnfinished } from "../video/AnnotateButton";
import { Progress } from "../video/Progress";

type Video = Omit<Schemas["VideoView"], "ignore_regions">;

const PAGE = 50;

const byName = new Intl.Collator(undefined, { numeric: true });
const done = (video: Video) => video.finished_segments / (video.segments - video.excluded_segments || 1);
const ORDERS: Record<string, (a: Video, b: Video) => number> = {
  "Oldest first": () => 0,
  "Newest first": (a, b) => b.created_at.localeCompare(a.created_at),
  "By name": (a, b) => byName.compare(a.name, b.name),
  "Least finished first": (a, b) => done(a) - done(b),
};

export function VideoList({ videos }: { videos: Video[] }) {
  const [search, setSearch] = useState("");
  const [order, setOrder] = useState("Oldest first");
  const [shown, setShown] = useState(PAGE);
  const wanted = search.trim().toLocaleLowerCase();
  const found = videos.filter(({ name }) => name.toLocaleLowerCase().includes(wanted)).sort(ORDERS[order]);
  return (
    <>
      {videos.length > 1 && (
        <div class="line">
          <input
            type="search"
            aria-label="Search videos"
            placeholder="Search videos"
            value={search}
            onInput={(event) => setSearch(event.currentTarget.value)}
          />
          <select aria-label="Order" value={order} onChange={(event) => setOrder(event.currentTarget.value)}>
            {Object.keys(ORDERS).map((name) => (
              <option>{name}</option>
            ))}
          </select>
        </div>
      )}
      <ul class="rows">
        {found.slice(0, shown).map((video) => (
          <Row key={video.id} video={video} />
        ))}
        {wanted && !found.length && <li class="muted">No video has that in its name.</li>}
      </ul>
      {found.length > shown && (
        <p>
          <button onClick={() => setShown(shown + PAGE)}>Show more</button>
        </p>
      )}
    </>
  );
}

function Row({ video }: { video: Video }) {
  return (
    <li>
      <a class="line" href={`#/videos/${video.id}`}>
        <Picture url={video.picture_url} />
        {video.name}
      </a>
      <Progress video={video} />
      <span class="line next">
        {isUnfinished(video) ? (
          <AnnotateButton video={video} />
        ) : (
          video.finished_segments > 0 && (
            <a class="button" href={`#/videos/${video.id}/review`}>
              Review
            </a>
          )
        )}
      </span>
    </li>
  );
}
