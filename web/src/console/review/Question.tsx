import { useComputed } from "@preact/signals";
import { useEffect, useState } from "preact/hooks";
import { colourOf } from "../../editor/model/trackNumbers";
import type { Box } from "../../editor/model/types";
import { type Picture, regionAround } from "../../ui/CropView";
import { QuestionPictures } from "../../ui/QuestionPictures";
import type { ReviewStore } from "./store";
import type { Doubt } from "./types";

/** The chosen doubt's question. It lies over the video while that rests on the doubt's frame. */
export function Question({ store }: { store: ReviewStore }) {
  const { videoPlayer, queue } = store;
  const doubt = useComputed(() => {
    const chosen = queue.current.value;
    const arrived = videoPlayer.clip.value && videoPlayer.frame.value === chosen?.frame;
    return arrived && !videoPlayer.playing.value && store.showsPictures.value ? chosen : undefined;
  }).value;
  return doubt?.question?.sightings.length ? <Pictures key={doubt.id} store={store} doubt={doubt} /> : null;
}

function Pictures({ store, doubt }: { store: ReviewStore; doubt: Doubt }) {
  const { kind, sightings } = doubt.question!;
  const frames = [...new Set(sightings.map(({ frame }) => frame))].sort((a, b) => a - b);
  const [pictures, setPictures] = useState<Record<number, Picture>>({});
  useEffect(() => {
    for (const frame of frames)
      store
        .picture(frame)
        .then((picture) => setPictures((had) => ({ ...had, [frame]: picture })), store.fail);
  }, []);
  // As in the editor, each of two tracks that may be one has a picture of its own.
  const groups =
    kind === "swap"
      ? frames.map((frame) => sightings.filter((one) => one.frame === frame))
      : sightings.map((one) => [one]).sort(([a], [b]) => a!.frame - b!.frame);
  const crops = groups.map((group) => {
    const { frame } = group[0]!;
    const seconds = (frame - frames[0]!) / store.video.rate;
    const outlines = group.map(({ track, box }) => ({
      box: box as Box,
      colour: colourOf(track),
      name: `Track ${track}`,
    }));
    return {
      outlines,
      picture: pictures[frame],
      region: regionAround(
        outlines.map(({ box }) => box),
        store.video,
      ),
      caption: `Frame ${frame}${seconds >= 0.05 ? `, ${seconds.toFixed(1)} s later` : ""}`,
    };
  });
  return (
    <section class="doubt-question" aria-label="Question">
      <h2>{store.title(doubt)}</h2>
      <QuestionPictures crops={crops} />
      <button class="quiet" onClick={() => (store.showsPictures.value = false)}>
        Show the whole picture <kbd>Esc</kbd>
      </button>
    </section>
  );
}
