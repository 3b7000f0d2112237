import { useEffect, useState } from "preact/hooks";
import { type Api, errorMessage, type Schemas } from "../../api/client";
import type { Editor } from "../editor";

const NOTICE_TIME = 5000; // ms
const TOOL_HINTS = {
  draw: "Drag a box, or click two corners. Esc cancels.",
  join: "Pick the object to join with, here or in the list. Esc cancels.",
  swap: "Pick the object to swap with from this frame on, here or in the list. Esc cancels.",
  range: "This box is kept. Go to the next box that is good, and press Shift+K again. Esc cancels.",
};

function SlowTrackerNotice({ api }: { api: Api }) {
  const [starting, setStarting] = useState(false);
  useEffect(
    () => void api.GET("/readyz").catch((error) => setStarting(errorMessage(error).includes("preparing"))),
    [],
  );
  const cause = starting ? "is starting, which takes about a minute the first time" : "is slow to answer";
  return <p>The tracker {cause}. You can go on: dashed boxes are provisional.</p>;
}

function ProposalNotice({ activity: { text, progress } }: { activity: Schemas["Activity"] }) {
  return (
    <p>
      {text.replace(/\.$/, "")}
      {progress !== null && ` (${Math.round(progress * 100)}%)`}. Wait for proposed tracks, or draw now
      without them.
    </p>
  );
}

export function Notices({ editor: { api, work, saver } }: { editor: Editor }) {
  const notice = work.notice.value;
  useEffect(() => {
    const timer = setTimeout(() => (work.notice.value = null), NOTICE_TIME);
    return () => clearTimeout(timer);
  }, [notice]);
  const tool = work.tool.value;
  const silent = work.paths.stalled.value && !saver.offline.value && !work.readOnly.value;
  const activity = !work.tracks.value.length && work.position.value.place?.coming_proposal?.activities[0];
  return (
    <div class="notices" role="status">
      {notice && <p>{notice.text}</p>}
      {tool && <p>{TOOL_HINTS[tool]}</p>}
      {activity && <ProposalNotice activity={activity} />}
      {silent && <SlowTrackerNotice api={api} />}
    </div>
  );
}
