import type { DisplayPath } from "../model/displayPath";
import type { Flag } from "../model/flags";
import { usedKeys, visibleSpans } from "../model/spans";
import type { Track } from "../model/types";

const DOUBTFUL = 0.5; // confidence below which a stretch is marked

export const percent = (frame: number, frames: number) => `${(100 * frame) / frames}%`;

function Diamond({ frame, frames, look }: { frame: number; frames: number; look?: "hollow" | "anchor" }) {
  return (
    <svg x={percent(frame + 0.5, frames)} y="50%" class={`diamond ${look ?? ""}`}>
      <path d="M0-4.5 4.5 0 0 4.5-4.5 0z" />
    </svg>
  );
}

/** An SVG path with a bar for each frame whose confidence passes `pick`, as high as that confidence. */
function bars(displayPath: DisplayPath, pick: (confidence: number) => boolean): string {
  return displayPath
    .map((displayBox, frame) => {
      if (!displayBox || displayBox.source === "provisional" || !pick(displayBox.confidence)) return "";
      return `M${frame} 10v-${(1 + 9 * displayBox.confidence).toFixed(1)}h1V10z`;
    })
    .join("");
}

export function TrackLane({
  track,
  displayPath,
  frames,
}: {
  track: Track;
  displayPath: DisplayPath;
  frames: number;
}) {
  return (
    <svg class="lane" aria-hidden="true">
      <svg viewBox={`0 0 ${frames} 10`} preserveAspectRatio="none">
        {visibleSpans(track, frames).map(({ first, last }) => (
          <rect class="span" x={first} width={last + 1 - first} height={10} />
        ))}
        <path class="sure" d={bars(displayPath, (confidence) => confidence >= DOUBTFUL)} />
        <path class="doubtful" d={bars(displayPath, (confidence) => confidence < DOUBTFUL)} />
      </svg>
      {usedKeys(track, frames).map(({ frame, anchor }) => (
        <Diamond frame={frame} frames={frames} look={anchor ? "anchor" : undefined} />
      ))}
    </svg>
  );
}

/**
 * One flag over time: a filled bar where it is set, a thin line where it is unset, and nothing where
 * untouched.
 */
export function FlagLane({ flag: { changes }, frames }: { flag: Flag; frames: number }) {
  return (
    <svg class="lane" aria-hidden="true">
      {changes.map(({ frame, value }, i) => (
        <svg x={percent(frame, frames)} width={percent((changes[i + 1]?.frame ?? frames) - frame, frames)}>
          {value !== null && (
            <rect
              class={value ? "set" : "unset"}
              width="100%"
              y={value ? 0 : "45%"}
              height={value ? "100%" : "10%"}
            />
          )}
          {typeof value === "string" && (
            <text x={10} y="52%">
              {value}
            </text>
          )}
        </svg>
      ))}
      {changes.map(({ frame, value }) => (
        <Diamond frame={frame} frames={frames} look={value ? undefined : "hollow"} />
      ))}
    </svg>
  );
}
