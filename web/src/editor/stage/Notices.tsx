import { useEffect, useState } from "preact/hooks";
import { type Api, errorMessage } from "../../api/client";
import type { Editor } from "../editor";

const NOTICE_TIME = 5000; // ms
const TOOL_HINTS = {
  draw: "Drag a box, or click two corners. Esc cancels.",
  join: "Pick the object to join with, here or in the list. Esc cancels.",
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

export function Notices({ editor: { api, work, saver } }: { editor: Editor }) {
  const notice = work.notice.value;
  useEffect(() => {
    const timer = setTimeout(() => (work.notice.value = null), NOTICE_TIME);
    return () => clearTimeout(timer);
  }, [notice]);
  const tool = work.tool.value;
  const silent = work.paths.stalled.value && !saver.offline.value && !work.readOnly.value;
  return (
    <div class="notices" role="status">
      {notice && <p>{notice.text}</p>}
      {tool && <p>{TOOL_HINTS[tool]}</p>}
      {silent && <SlowTrackerNotice api={api} />}
    </div>
  );
}
