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
import { Desk } from "./desk";
import { Doubts } from "./Doubts";
import { COMMANDS, handleKey } from "./keys";
import { Links } from "./Links";
import { segmentsOn } from "./outline";
import "./review.css";
import { Screen } from "./Screen";
import { Segment } from "./Segment";
import { Entangled, Selected, Tracks } from "./Tracks";
import { Rails, Transport } from "./Transport";
import type { Video } from "./types";

const SETTLE = 400; // ms at rest before the address follows; browsers limit how often it may change

async function load(id: string) {
  const [video, outline] = await Promise.all([
    body(api.GET("/api/videos/{video_id}", inVideo(id))),
    body(api.GET("/api/videos/{video_id}/outline", inVideo(id))),
  ]);
  if (!outline.ids.length) throw new Error(video.error ?? "This video has not been cut into segments yet.");
  const project = await body(api.GET("/api/projects/{project_id}", inProject(video.project_id)));
  return { video: video as Video, project, outline };
}

/** `back` is the address of the page above. */
export function ReviewPage({ id, frame, back }: { id: string; frame: number; back: string }) {
  const { data, failureReason } = useQuery({
    queryKey: ["/api/videos/{video_id}/outline", id, "with video and project"],
    queryFn: () => load(id),
  });
  const desk = useMemo(() => data && new Desk(data.video, data.project, data.outline), [data]);
  const problem = failureReason?.message;
  useEffect(() => desk && attend(desk), [desk]);
  useEffect(() => desk?.projector.seek(frame), [desk, frame]);
  if (desk) return <Layout desk={desk} back={back} />;
  return (
    <main class="message">
      <Problem text={problem} />
      {problem && <a href={back}>Back</a>}
    </main>
  );
}

function attend(desk: Desk): () => void {
  const listening = new AbortController();
  const { signal } = listening;
  addEventListener("keydown", (event) => handleKey(desk, event), { signal });
  // Corrections are made in another tab.
  addEventListener(
    "focus",
    () => document.querySelector("dialog[open]") || desk.refresh(true).catch(desk.fail),
    { signal },
  );
  desk.refresh().catch(desk.fail);
  const stopFollowing = effect(() => {
    const address = `#/videos/${desk.video.id}/review/${desk.projector.frame.value}`;
    const timer = setTimeout(
      () => desk.projector.clip.peek() && history.replaceState(history.state, "", address),
      SETTLE,
    );
    return () => clearTimeout(timer);
  });
  // Each refresh waits for the stitcher, and brings new tracks that set this off again if it is still behind.
  const stopAwaiting = effect(() => {
    if (desk.projector.clip.value?.stitched.value.stitching) desk.refresh(true).catch(desk.fail);
  });
  return () => {
    stopAwaiting();
    listening.abort();
    stopFollowing();
    desk.projector.close();
  };
}

/** After a click the keys are the video's again, so that Space plays instead of pressing the same button. */
function releaseFocus({ detail, target }: MouseEvent): void {
  const control = (target as Element).closest<HTMLElement>(
    "button, a, input[type=checkbox], input[type=range]",
  );
  if (detail && !control?.closest("dialog")) control?.blur();
}

function Layout({ desk, back }: { desk: Desk; back: string }) {
  const entangled = desk.entangled.value;
  return (
    <div class="editor review" onClick={releaseFocus}>
      <header class="bar">
        <nav aria-label="Back">
          <a href="#/" aria-label="keytrack">
            <img src="/static/icon.svg" alt="" width={22} />
          </a>
          <a href={back}>{desk.video.name}</a>
          <span class="muted">Review</span>
        </nav>
        <Shortcuts />
      </header>
      <div class="viewer">
        <Screen desk={desk} />
        <Transport desk={desk} />
        <Rails desk={desk} />
      </div>
      <aside>
        <Lists desk={desk} />
        <Selected desk={desk} />
        <Segments desk={desk} />
      </aside>
      {entangled && <Entangled desk={desk} pair={entangled} />}
    </div>
  );
}

function Lists({ desk }: { desk: Desk }) {
  const lists = { Queue: Doubts, Tracks, Changes: Links };
  const [shown, setShown] = useState<keyof typeof lists>("Queue");
  const List = lists[shown];
  return (
    <>
      <div class="tabs">
        {(Object.keys(lists) as (keyof typeof lists)[]).map((name) => (
          <button class="quiet" aria-current={name === shown || undefined} onClick={() => setShown(name)}>
            {name} {name === "Queue" && <small>{desk.queue.total.value?.toLocaleString("en")}</small>}
          </button>
        ))}
      </div>
      <List desk={desk} />
    </>
  );
}

function Segments({ desk }: { desk: Desk }) {
  const numbers = useComputed(() =>
    desk.projector.clip.value ? segmentsOn(desk.outline.value, desk.projector.frame.value).join() : "",
  ).value;
  return (
    <div class="segments">
      {(numbers ? numbers.split(",") : []).map((number) => (
        <Segment key={number} desk={desk} number={Number(number)} />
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
