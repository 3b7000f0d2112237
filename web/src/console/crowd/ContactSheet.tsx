import type { Schemas } from "../../api/client";
import { useMediaUrl } from "../../api/useMediaUrl";
import { Dialog } from "../../ui/Dialog";
import { Loaded } from "../Loaded";
import { refetch, useApiQuery } from "../queries";
import { api } from "../session";

type Labels = Schemas["ProjectView"]["labels"];

export function ContactSheet(props: { worker: Schemas["WorkerView"]; labels: Labels; onClose(): void }) {
  const params = { path: { worker_id: props.worker.id } };
  const samples = useApiQuery("/api/workers/{worker_id}/samples", { params }, { refetchInterval: false });
  return (
    <Dialog title={`Jobs of ${props.worker.name}, picked at random`} wide onClose={props.onClose}>
      <Loaded from={samples}>
        {(list) =>
          list.length ? (
            list.map((sample) => <Row key={sample.job_id} sample={sample} labels={props.labels} />)
          ) : (
            <p class="muted">They have finished no real segment yet.</p>
          )
        }
      </Loaded>
      <footer>
        <button onClick={() => refetch("/api/workers/{worker_id}/samples")}>Show others</button>
        <button class="primary" onClick={props.onClose}>
          Close
        </button>
      </footer>
    </Dialog>
  );
}

function Row({ sample, labels }: { sample: Schemas["Sample"]; labels: Labels }) {
  const url = useMediaUrl(api, sample.media_url);
  return (
    <>
      <p>
        <a href={`/work#segment=${sample.segment_id}`}>
          {sample.video_name}, segment {sample.number + 1}
        </a>
      </p>
      <div class="contact-sheet">
        {sample.frames.map(({ frame, boxes }) => (
          <div class="picture" style={{ "--aspect": (sample.width * sample.pixel_aspect) / sample.height }}>
            {/* The middle of the frame's time, so that rounding cannot show its neighbour. */}
            <video src={url && `${url}#t=${(frame + 0.5) / sample.rate}`} muted preload="auto" />
            <svg
              viewBox={`0 0 ${sample.width} ${sample.height}`}
              preserveAspectRatio="none"
              role="img"
              aria-label={`Frame ${frame}`}
            >
              {boxes.map(({ number, label, box: [left, top, right, bottom] }) => (
                <path
                  d={`M${left} ${top}H${right}V${bottom}H${left}Z`}
                  style={{ stroke: `hsl(${number * 137} 90% 65%)` }}
                >
                  <title>
                    {labels.find(({ id }) => id === label)?.name} {number}
                  </title>
                </path>
              ))}
            </svg>
          </div>
        ))}
      </div>
    </>
  );
}
