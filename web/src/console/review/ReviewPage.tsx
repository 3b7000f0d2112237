import { effect, useComputed } from "@preact/signals";
import { useQuery } from "@tanstack/preact-query";
import { useEffect, useMemo, useState } from "preact/hooks";
import { body } from "../../api/client";
import "../../editor/page.css";
import { IconButton } from "../../editor/panels/buttons";
import { Dialog } from "../../ui/Dialog";
import { Problem } from "../Loaded";
import { inProject, inVideo } from "../params";
import { api } from "../session";
import { ReviewStore } from "./store";
import { Comments } from "./Comments";
import { Doubts } from "./Doubts";
import { COMMANDS, handleKey } from "./shortcuts";
import { Links } from "./Links";
import { segmentsOn } from "./outline";
import "./review.css";
import { Stage } from "./Stage";
import { Segment } from "./Segment";
import { OverlapDialog, SelectedTrack, Tracks } from "./Tracks";
import { SeekBars, PlaybackControls } from "./PlaybackControls";
import type { Video } from "./types";

const URL_DELAY_MS = 400; // the URL follows the playhead this late, since browsers limit how often it changes

async function load(id: string) {
  const [video, outline] = await Promise.all([
    body(api.GET("/api/videos/{video_id}", inVideo(id))),
    body(api.GET("/api/videos/{video_id}/outline", inVideo(id))),
  ]);
  if (!outline.ids.length) throw new Error(video.error ?? "This video has not been cut into segments yet.");
  const project = await body(api.GET("/api/projects/{project_id}", inProject(video.project_id)));
  return { video: video as Video, project, outline };
}

/** Reviews video `id`, starting on `frame`. `back` is the URL of the link that leaves the page. */
export function ReviewPage({ id, frame, back }: { id: string; frame: number; back: string }) {
  const { data, failureReason } = useQuery({
    queryKey: ["/api/videos/{video_id}/outline", id, "with video and project"],
    queryFn: () => load(id),
  });
  const store = useMemo(() => data && new ReviewStore(data.video, data.project, data.outline), [data]);
  const problem = failureReason?.message;
  useEffect(() => store && connect(store), [store]);
  useEffect(() => store?.videoPlayer.seek(frame), [store, frame]);
  if (store) return <Layout store={store} back={back} />;
  return (
    <main class="message">
      <Problem text={problem} />
      {problem && <a href={back}>Back</a>}
    </main>
  );
}

/** Connects the store to the keyboard, the window's focus and the URL. Returns the cleanup function. */
function connect(store: ReviewStore): () => void {
  const listening = new AbortController();
  const { signal } = listening;
  addEventListener("keydown", (event) => handleKey(store, event), { signal });
  // Corrections are made in another tab, so refresh when this one gets the focus back.
  addEventListener(
    "focus",
    () => document.querySelector("dialog[open]") || store.refresh(true).catch(store.fail),
    { signal },
  );
  store.refresh().catch(store.fail);
  const stopFollowing = effect(() => {
    const address = `#/videos/${store.video.id}/review/${store.videoPlayer.frame.value}`;
    const timer = setTimeout(
      () => store.videoPlayer.clip.peek() && history.replaceState(history.state, "", address),
      URL_DELAY_MS,
    );
    return () => clearTimeout(timer);
  });
  // Long polling: a refresh waits for the stitcher, and its reply runs this again if that is still busy.
  const stopAwaiting = effect(() => {
    if (store.videoPlayer.clip.value?.stitched.value.stitching) store.refresh(true).catch(store.fail);
  });
  return () => {
    stopAwaiting();
    listening.abort();
    stopFollowing();
    store.videoPlayer.close();
  };
}

/** Blurs a clicked control, so that Space plays the video instead of pressing the control again. */
function releaseFocus({ detail, target }: MouseEvent): void {
  const control = (target as Element).closest<HTMLElement>(
    "button, a, input[type=checkbox], input[type=range]",
  );
  if (detail && !control?.closest("dialog")) control?.blur();
}

function Layout({ store, back }: { store: ReviewStore; back: string }) {
  const overlapping = store.overlapping.value;
  return (
    <div class="editor review" onClick={releaseFocus}>
      <header class="bar">
        <nav aria-label="Back">
          <a href="#/" aria-label="keytrack">
            <img src="/static/icon.svg" alt="" width={22} />
          </a>
          <a href={back}>{store.video.name}</a>
          <span class="muted">Review</span>
        </nav>
        <Shortcuts />
      </header>
      <div class="viewer">
        <Stage store={store} />
        <PlaybackControls store={store} />
        <SeekBars store={store} />
      </div>
      <aside>
        <Lists store={store} />
        <SelectedTrack store={store} />
        <Segments store={store} />
      </aside>
      {overlapping && <OverlapDialog store={store} pair={overlapping} />}
    </div>
  );
}

function Lists({ store }: { store: ReviewStore }) {
  const lists = { Queue: Doubts, Tracks, Changes: Links, Comments };
  const [shown, setShown] = useState<keyof typeof lists>("Queue");
  const List = lists[shown];
  return (
    <>
      <div class="tabs">
        {(Object.keys(lists) as (keyof typeof lists)[]).map((name) => (
          <button class="quiet" aria-current={name === shown || undefined} onClick={() => setShown(name)}>
            {name} {name === "Queue" && <small>{store.queue.total.value?.toLocaleString("en")}</small>}
          </button>
        ))}
      </div>
      <List store={store} />
    </>
  );
}

function Segments({ store }: { store: ReviewStore }) {
  const numbers = useComputed(() =>
    store.videoPlayer.clip.value ? segmentsOn(store.outline.value, store.videoPlayer.frame.value).join() : "",
  ).value;
  return (
    <div class="segments">
      {(numbers ? numbers.split(",") : []).map((number) => (
        <Segment key={number} store={store} number={Number(number)} />
      ))}
    </div>
  );
}

function Shortcuts() {
  const [open, setOpen] = useState(false);
  return (
    <>
      <IconButton name="Shortcuts" icon="help" onClick={() => setOpen(true)} />
      {open && (
        <Dialog title="Shortcuts" onClose={() => setOpen(false)}>
          <dl class="keys">
            {Object.values(COMMANDS).map(({ name, keys }) => (
              <div>
                <dt>{name}</dt>
                <dd>
                  <kbd>{keys[0]}</kbd>
                </dd>
              </div>
            ))}
          </dl>
          <footer>
            <button onClick={() => setOpen(false)}>Close</button>
          </footer>
        </Dialog>
      )}
    </>
  );
}
