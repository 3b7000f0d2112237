import { Fragment } from "preact";
import { useState } from "preact/hooks";
import { Section, Table } from "../layout";
import { Loaded } from "../Loaded";
import { AssignVideo } from "../people/AssignButton";
import { refetch, useApiQuery } from "../queries";
import { CutRow, SegmentRow } from "./SegmentRow";
import type { Video } from "./types";

const PAGE = 30;

export function Segments({ video }: { video: Video }) {
  const [first, setFirst] = useState(0);
  const [outcome, setOutcome] = useState("");
  const pager = video.segments > PAGE && (
    <span class="line">
      <select
        aria-label="Page"
        value={first}
        onChange={(event) => setFirst(Number(event.currentTarget.value))}
      >
        {Array.from({ length: Math.ceil(video.segments / PAGE) }, (_, page) => (
          <option value={page * PAGE}>From {page * PAGE + 1}</option>
        ))}
      </select>
      <button disabled={first === 0} onClick={() => setFirst(first - PAGE)}>
        Earlier
      </button>
      <button disabled={first + PAGE >= video.segments} onClick={() => setFirst(first + PAGE)}>
        Later
      </button>
    </span>
  );
  return (
    <Section
      title="Segments"
      actions={
        <span class="line">
          {pager}
          <AssignVideo video={video} onDone={setOutcome} />
        </span>
      }
    >
      {outcome && <p role="status">{outcome}</p>}
      <Page key={first} videoId={video.id} first={first} />
    </Section>
  );
}

function Page({ videoId, first }: { videoId: string; first: number }) {
  // Also fetch the segment before the page, to tell whether the page starts with a cut.
  const lead = first ? 1 : 0;
  const params = { path: { video_id: videoId }, query: { first: first - lead, limit: PAGE + lead } };
  const path = "/api/videos/{video_id}/segments";
  const segments = useApiQuery(path, { params }, { refetchInterval: 1500 });
  const reload = () => refetch(path);
  return (
    <Loaded from={segments}>
      {(list) => (
        <Table headings={["", "First and last frame", "Frames", "State", "Use", ""]}>
          {list.slice(lead).map((segment, index) => (
            <Fragment key={segment.id}>
              {segment.shot !== (list[index + lead - 1] ?? segment).shot && (
                <CutRow segment={segment} onChange={reload} />
              )}
              <SegmentRow segment={segment} onChange={reload} />
            </Fragment>
          ))}
        </Table>
      )}
    </Loaded>
  );
}
