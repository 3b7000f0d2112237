import { useRef, useState } from "preact/hooks";
import type { Schemas } from "../../api/client";
import { useMediaUrl } from "../../api/useMediaUrl";
import { boxBetween, clamp } from "../../editor/model/boxes";
import { DialogButton } from "../forms";
import { Loaded } from "../Loaded";
import { useApiQuery } from "../queries";
import { api } from "../session";
import type { Video } from "./types";

type Region = Video["ignore_regions"][number];

const EDGES = ["Left", "Top", "Right", "Bottom"];
/** In source pixels. A smaller drag counts as a click. */
const MIN_SIDE = 3;

interface Props {
  video: Video;
  change(change: Schemas["VideoChange"]): Promise<unknown>;
}

export function IgnoreRegions({ video, change }: Props) {
  const save = (field: (name: string) => string) => change({ ignore_regions: JSON.parse(field("regions")) });
  return (
    <DialogButton button="Ignore regions" title="Ignore regions" action="Save" wide onSubmit={save}>
      <p class="muted">
        Drag over what nobody should annotate. A box that lies mostly there does not count, and is not
        exported.
      </p>
      <Regions video={video} />
    </DialogButton>
  );
}

function Regions({ video }: { video: Video }) {
  const [regions, setRegions] = useState(video.ignore_regions);
  const start = useRef<{ x: number; y: number; before: Region[] } | null>(null);
  const params = { path: { video_id: video.id }, query: { limit: 1 } };
  const segments = useApiQuery("/api/videos/{video_id}/segments", { params });

  function at(event: PointerEvent) {
    const { left, top, width, height } = (event.currentTarget as Element).getBoundingClientRect();
    const pixel = (share: number, size: number) => Math.round(clamp(share, 0, 1) * size);
    return {
      x: pixel((event.clientX - left) / width, video.width),
      y: pixel((event.clientY - top) / height, video.height),
    };
  }

  function drag(event: PointerEvent) {
    if (!start.current) return;
    const from = start.current;
    const region = boxBetween(from, at(event));
    const large = Math.min(region[2] - region[0], region[3] - region[1]) >= MIN_SIDE;
    setRegions(large ? [...from.before, region] : from.before);
  }

  const setEdge = (index: number, edge: number, value: number) =>
    setRegions(regions.with(index, regions[index]!.with(edge, value) as Region));

  return (
    <>
      <div class="picture" style={{ "--aspect": (video.width * video.pixel_aspect) / video.height }}>
        <Loaded from={segments}>{([segment]) => <FirstFrame segmentId={segment!.id} />}</Loaded>
        <svg
          viewBox={`0 0 ${video.width} ${video.height}`}
          preserveAspectRatio="none"
          onPointerDown={(event) => {
            event.currentTarget.setPointerCapture(event.pointerId);
            start.current = { ...at(event), before: regions };
          }}
          onPointerMove={drag}
          onLostPointerCapture={() => (start.current = null)}
        >
          {regions.map(([left, top, right, bottom]) => (
            <path d={`M${left} ${top}H${right}V${bottom}H${left}Z`} />
          ))}
        </svg>
      </div>
      {regions.map((region, index) => (
        <div class="line edges">
          {EDGES.map((name, edge) => (
            <label>
              {name}
              <input
                type="number"
                step="any"
                required
                value={region[edge]}
                onChange={(event) => setEdge(index, edge, event.currentTarget.valueAsNumber || 0)}
              />
            </label>
          ))}
          <button type="button" class="quiet danger" onClick={() => setRegions(regions.toSpliced(index, 1))}>
            Remove
          </button>
        </div>
      ))}
      <p>
        <button type="button" onClick={() => setRegions([...regions, [0, 0, 100, 100]])}>
          Add by numbers
        </button>
      </p>
      <input type="hidden" name="regions" value={JSON.stringify(regions)} />
    </>
  );
}

function FirstFrame({ segmentId }: { segmentId: string }) {
  return <video src={useMediaUrl(api, `/api/segments/${segmentId}/media`)} muted preload="auto" />;
}
