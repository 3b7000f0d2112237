import { type Signal, useComputed } from "@preact/signals";
import { type Playhead, SPEEDS } from "../video/playhead";

export function SpeedField({ speed }: { speed: Signal<number> }) {
  return (
    <select
      aria-label="Speed"
      value={speed.value}
      onChange={(event) => (speed.value = Number(event.currentTarget.value))}
    >
      {SPEEDS.map((choice) => (
        <option value={choice}>{choice}×</option>
      ))}
    </select>
  );
}

export function FrameField({ playhead }: { playhead: Playhead }) {
  return (
    <input
      aria-label="Frame"
      inputMode="numeric"
      value={useComputed(() => String(playhead.frame.value))}
      onFocus={(event) => {
        playhead.pause();
        event.currentTarget.select();
      }}
      onChange={({ currentTarget: field }) => {
        const frame = parseInt(field.value);
        field.value = String(playhead.frame.value);
        if (!isNaN(frame)) playhead.seek(frame);
      }}
    />
  );
}
