import { useEffect, useState } from "preact/hooks";
import { errorMessage, type Schemas } from "../../api/client";
import type { Box } from "../../editor/model/types";
import { FrameReader } from "../../editor/video/frameReader";
import { CropView, type Picture, regionAround } from "../../ui/CropView";
import { pluralize } from "../../ui/format";
import { Loaded, Problem } from "../Loaded";
import { useApiQuery } from "../queries";
import { api } from "../session";

type Crop = Schemas["TrackCrop"];
type Project = Schemas["ProjectView"];

const PAGE = 18;
const SIDE = 140; // pixels

const keyOf = (crop: Crop) => `${crop.video_id} ${crop.track}`;
const regionOf = (crop: Crop) => regionAround([crop.box as Box], crop, 1.3);

/** One crop of each track of a label. The page stays as it is while labels are changed, so that none moves. */
export function Gallery(props: { project: Project; label: Schemas["LabelStats"]; onChange(): void }) {
  const { project, label } = props;
  const [skip, setSkip] = useState(0);
  const [moved, setMoved] = useState<Record<string, string>>({});
  const [problem, setProblem] = useState("");
  const params = { path: { project_id: project.id }, query: { label: label.name, skip, limit: PAGE } };
  const crops = useApiQuery("/api/projects/{project_id}/gallery", { params });
  const pictures = usePictures(crops.data, setProblem);
  const gone = crops.data?.filter((crop) => (moved[keyOf(crop)] ?? label.name) !== label.name).length ?? 0;

  async function relabel(crop: Crop, name: string) {
    const params = { path: { video_id: crop.video_id, track: crop.track } };
    const before = moved[keyOf(crop)] ?? label.name;
    const show = (name: string) => setMoved((had) => ({ ...had, [keyOf(crop)]: name }));
    show(name);
    setProblem("");
    try {
      await api.PUT("/api/videos/{video_id}/tracks/{track}/label", { params, body: { label: name } });
      props.onChange();
    } catch (error) {
      show(before);
      setProblem(errorMessage(error));
    }
  }

  return (
    <>
      <Problem text={problem} />
      <Loaded from={crops}>
        {(page) => (
          <div class="gallery">
            {page.map((crop) => (
              <figure
                key={keyOf(crop)}
                class={(moved[keyOf(crop)] ?? label.name) === label.name ? "" : "moved"}
              >
                <a
                  href={`#/videos/${crop.video_id}/review/${crop.frame}`}
                  title={`${crop.video_name}, track ${crop.track}, ${pluralize(crop.boxes, "frame")}`}
                >
                  <CropView
                    side={SIDE}
                    picture={pictures[keyOf(crop)]}
                    region={regionOf(crop)}
                    outlines={[{ box: crop.box as Box, colour: "var(--accent)" }]}
                  />
                </a>
                <select
                  aria-label={`Label of track ${crop.track} in ${crop.video_name}`}
                  value={moved[keyOf(crop)] ?? label.name}
                  onChange={(event) => relabel(crop, event.currentTarget.value)}
                >
                  {project.labels.map(({ name }) => (
                    <option value={name}>{name}</option>
                  ))}
                </select>
              </figure>
            ))}
          </div>
        )}
      </Loaded>
      <p class="line">
        <button disabled={!skip} onClick={() => setSkip(Math.max(skip - PAGE, 0))}>
          Previous
        </button>
        <button
          disabled={skip + PAGE - gone >= label.tracks}
          onClick={() => setSkip(skip + Math.max(PAGE - gone, 1))}
        >
          Next
        </button>
        <span class="muted">
          From {(skip + 1).toLocaleString("en")} of {pluralize(label.tracks, "track")}. Choosing another label
          changes the whole track.
        </span>
      </p>
    </>
  );
}

/** Decodes the crops' frames, one segment at a time, and keeps only the part of each that is shown. */
function usePictures(crops: Crop[] | undefined, fail: (problem: string) => void): Record<string, Picture> {
  const [pictures, setPictures] = useState<Record<string, Picture>>({});
  useEffect(() => {
    let wanted = true;
    async function decode(all: Crop[]) {
      for (const segment of new Set(all.map((crop) => crop.segment_id))) {
        if (!wanted) return;
        const own = all.filter((crop) => crop.segment_id === segment).sort((a, b) => a.frame - b.frame);
        const media = await api.blob(`/api/segments/${segment}/media`);
        const reader = await FrameReader.open(URL.createObjectURL(media), own[0]!.rate);
        try {
          for (const crop of own) {
            const picture = await cutOut(reader, crop);
            if (wanted) setPictures((had) => ({ ...had, [keyOf(crop)]: picture }));
          }
        } finally {
          reader.close();
        }
      }
    }
    setPictures({});
    decode(crops ?? []).catch((error) => wanted && fail(errorMessage(error)));
    return () => void (wanted = false);
  }, [crops]);
  return pictures;
}

async function cutOut(reader: FrameReader, crop: Crop): Promise<Picture> {
  const pixels = new ImageData(reader.size.width, reader.size.height);
  await reader.readFrame(crop.frame - crop.first_frame, pixels);
  const scales = [pixels.width / crop.width, pixels.height / crop.height];
  const [left, top, right, bottom] = regionOf(crop).map((edge, at) =>
    (at < 2 ? Math.floor : Math.ceil)(edge * scales[at % 2]!),
  ) as Box;
  const image = await createImageBitmap(pixels, left, top, right - left, bottom - top);
  return { image, area: [left, top, right, bottom].map((edge, at) => edge / scales[at % 2]!) as Box };
}
