import { useComputed } from "@preact/signals";
import { clamp } from "../../editor/model/boxes";
import { IconButton } from "../../editor/panels/buttons";
import { FrameField, SpeedField } from "../../editor/panels/fields";
import type { IconName } from "../../editor/panels/Icon";
import { intendedFrame } from "../../editor/video/playhead";
import type { ReviewStore } from "./store";
import { COMMANDS } from "./shortcuts";
import { finishedRuns, lastFrameOf, segmentAt } from "./outline";

export function PlaybackControls({ store }: { store: ReviewStore }) {
  const { videoPlayer, outline } = store;
  const button = (command: keyof typeof COMMANDS, icon: IconName) => {
    const { name, keys, run } = COMMANDS[command];
    return <IconButton name={name} shortcut={keys[0]} icon={icon} onClick={() => run(store)} />;
  };
  // A changed field gives up the focus, so that the shortcuts work again.
  return (
    <div
      class="transport"
      role="toolbar"
      aria-label="Playback"
      onChange={({ target }) => (target as HTMLElement).blur()}
    >
      {button("previousSegment", "previousKey")}
      {button("previous", "previous")}
      {button("play", videoPlayer.playing.value ? "pause" : "play")}
      {button("next", "next")}
      {button("nextSegment", "nextKey")}
      <SpeedField speed={videoPlayer.speed} />
      <label class="counter">
        <FrameField playhead={videoPlayer} />
        <span class="muted">/ {lastFrameOf(outline.value)}</span>
      </label>
      {button("zoomToBox", "zoomIn")}
      {button("fit", "fit")}
    </div>
  );
}

/** Seek bars for the whole video and for the current segment. One pixel of the first can be minutes. */
export function SeekBars({ store }: { store: ReviewStore }) {
  const outline = store.outline.value;
  const segment = useComputed(() => segmentAt(store.outline.value, intendedFrame(store.videoPlayer))).value;
  // The segment's bar ends before the next segment starts, or dragging to its end would switch segments.
  const last = (outline.first_frames[segment + 1] ?? lastFrameOf(outline) + 1) - 1;
  return (
    <div class="seek-bars">
      <SeekBar store={store} name="Video" first={outline.first_frames[0]!} last={lastFrameOf(outline)} />
      <SeekBar
        store={store}
        name={`Segment ${segment + 1}`}
        first={outline.first_frames[segment]!}
        last={last}
      />
    </div>
  );
}

function SeekBar({
  store,
  name,
  first,
  last,
}: {
  store: ReviewStore;
  name: string;
  first: number;
  last: number;
}) {
  const finished = useComputed(() => finishedRuns(store.outline.value)).value;
  const inside = finished.filter(([from, to]) => to >= first && from <= last);
  // Positions run from 0 to 1, since drawing coordinates lose precision at millions of frames.
  const at = (frame: number) => clamp((frame - first) / (last - first || 1), 0, 1).toFixed(5);
  const marks = store.queue.doubts.value.filter(({ frame }) => frame >= first && frame <= last);
  return (
    <label class="seek-bar">
      <span class="muted">{name}</span>
      <svg viewBox="0 0 1 1" preserveAspectRatio="none" aria-hidden="true">
        <path class="done" d={inside.map(([from, to]) => `M${at(from)} 0V1H${at(to)}V0z`).join("")} />
        <path class="doubted" d={marks.map(({ frame }) => `M${at(frame)} 0V1`).join("")} />
      </svg>
      <input
        type="range"
        min={first}
        max={last}
        value={useComputed(() => intendedFrame(store.videoPlayer))}
        onInput={(event) => store.videoPlayer.seek(event.currentTarget.valueAsNumber)}
      />
    </label>
  );
}
