import { useComputed } from "@preact/signals";
import { clamp } from "../../editor/model/boxes";
import { IconButton } from "../../editor/panels/buttons";
import { FrameField, SpeedField } from "../../editor/panels/fields";
import type { IconName } from "../../editor/panels/Icon";
import { intendedFrame } from "../../editor/video/playhead";
import type { Desk } from "./desk";
import { COMMANDS } from "./keys";
import { finishedRuns, lastFrameOf, segmentAt } from "./outline";

export function Transport({ desk }: { desk: Desk }) {
  const { projector, outline } = desk;
  const button = (command: keyof typeof COMMANDS, icon: IconName) => {
    const { name, keys, run } = COMMANDS[command];
    return <IconButton name={name} shortcut={keys[0]} icon={icon} onClick={() => run(desk)} />;
  };
  // Once a field is set, the keys are the video's again.
  return (
    <div
      class="transport"
      role="toolbar"
      aria-label="Playback"
      onChange={({ target }) => (target as HTMLElement).blur()}
    >
      {button("previousSegment", "previousKey")}
      {button("previous", "previous")}
      {button("play", projector.playing.value ? "pause" : "play")}
      {button("next", "next")}
      {button("nextSegment", "nextKey")}
      <SpeedField speed={projector.speed} />
      <label class="counter">
        <FrameField playhead={projector} />
        <span class="muted">/ {lastFrameOf(outline.value)}</span>
      </label>
      {button("closeIn", "zoomIn")}
      {button("fit", "fit")}
    </div>
  );
}

/** The whole video, and under it the segment at the playhead, since one pixel of the first can be minutes. */
export function Rails({ desk }: { desk: Desk }) {
  const outline = desk.outline.value;
  const segment = useComputed(() => segmentAt(desk.outline.value, intendedFrame(desk.projector))).value;
  // The segment's rail stops short of the next, or dragging to its end would move the rail itself.
  const last = (outline.first_frames[segment + 1] ?? lastFrameOf(outline) + 1) - 1;
  return (
    <div class="rails">
      <Rail desk={desk} name="Video" first={outline.first_frames[0]!} last={lastFrameOf(outline)} />
      <Rail desk={desk} name={`Segment ${segment + 1}`} first={outline.first_frames[segment]!} last={last} />
    </div>
  );
}

function Rail({ desk, name, first, last }: { desk: Desk; name: string; first: number; last: number }) {
  const finished = useComputed(() => finishedRuns(desk.outline.value)).value;
  const inside = finished.filter(([from, to]) => to >= first && from <= last);
  // As shares of the rail, since a canvas loses digits at millions of frames.
  const at = (frame: number) => clamp((frame - first) / (last - first || 1), 0, 1).toFixed(5);
  const marks = desk.queue.doubts.value.filter(({ frame }) => frame >= first && frame <= last);
  return (
    <label class="rail">
      <span class="muted">{name}</span>
      <svg viewBox="0 0 1 1" preserveAspectRatio="none" aria-hidden="true">
        <path class="done" d={inside.map(([from, to]) => `M${at(from)} 0V1H${at(to)}V0z`).join("")} />
        <path class="doubted" d={marks.map(({ frame }) => `M${at(frame)} 0V1`).join("")} />
      </svg>
      <input
        type="range"
        min={first}
        max={last}
        value={useComputed(() => intendedFrame(desk.projector))}
        onInput={(event) => desk.projector.seek(event.currentTarget.valueAsNumber)}
      />
    </label>
  );
}
