import { useEffect, useMemo, useRef, useState } from "preact/hooks";
import { Dialog } from "../../ui/Dialog";
import { linkTo } from "../commands/tracks";
import type { Editor } from "../editor";
import { sameLink } from "../model/equality";
import type { EarlierObject } from "../model/types";
import { drawCrop } from "../stage/KeyFramePreview";
import { CROP_SIDE } from "../video/crops";
import { SegmentCrops } from "../video/segmentCrops";

/**
 * An earlier object's crop. It loads once scrolled into view, since it may download a segment's whole video.
 */
function Picture({ object, crops }: { object: EarlierObject; crops: SegmentCrops }) {
  const canvas = useRef<HTMLCanvasElement>(null);
  const [state, setState] = useState<"awaited" | "shown" | "failed">("awaited");
  useEffect(() => {
    const observer = new IntersectionObserver((entries) => {
      if (!entries.some((entry) => entry.isIntersecting)) return;
      observer.disconnect();
      crops.of(object).then(
        (crop) => {
          if (crop && canvas.current) drawCrop(canvas.current, crop, "#ffffff");
          setState("shown");
        },
        () => setState("failed"),
      );
    });
    observer.observe(canvas.current!);
    return () => observer.disconnect();
  }, []);
  return (
    <figure class="crop" data-picture={state}>
      <canvas ref={canvas} width={CROP_SIDE} height={CROP_SIDE} />
      <figcaption>{state === "failed" ? "No picture" : null}</figcaption>
    </figure>
  );
}

/** A dialog that links the selected object to the same object in an earlier segment. */
export function EarlierChooser({ editor, onClose }: { editor: Editor; onClose: () => void }) {
  const { api, work } = editor;
  const track = work.selected.value;
  const list = track && editor.earlier(track.label);
  const crops = useMemo(() => new SegmentCrops(api, work.job), []);
  useEffect(() => () => crops.close(), []);
  useEffect(() => void (list ? list.refresh() : onClose()), [list]);
  if (!track || !list) return null;

  const objects = list.objects.value;
  const label = work.label(track).name;
  const choice = (object: EarlierObject) => {
    const holder = work.tracks.value.find((other) => sameLink(other.continues, object.continues));
    return (
      <button
        key={`${object.id} ${object.video_frame}`}
        aria-pressed={holder === track}
        disabled={holder && holder !== track}
        onClick={() => {
          work.trackNumbers.remember(object);
          linkTo(work, track, object.continues);
          onClose();
        }}
      >
        <Picture object={object} crops={crops} />
        <b>
          {label}, id {object.id}
        </b>
        <span class="muted">
          Segment {object.segment + 1}, frame {object.frame}
        </span>
        {holder && <span>It is {work.name(holder)} here</span>}
      </button>
    );
  };
  return (
    <Dialog title={`Which earlier object is ${work.name(track)}?`} wide onClose={onClose}>
      <p class="muted">
        {objects.length || list.more.value
          ? "Each is shown as it was last seen, the most recent first. The two get one id in the export."
          : `No ${label} has ended in an earlier segment that is finished.`}
      </p>
      <div class="earlier-objects" aria-busy={list.loading.value}>
        {objects.map(choice)}
      </div>
      {list.problem.value && (
        <p class="problem" role="alert">
          {list.problem.value}
        </p>
      )}
      <footer>
        {list.more.value && (
          <button aria-busy={list.loading.value} onClick={() => list.loadMore()}>
            Show more
          </button>
        )}
        <button onClick={onClose}>Cancel</button>
      </footer>
    </Dialog>
  );
}
