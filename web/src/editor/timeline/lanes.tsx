import type { Course } from "../model/course";
import type { Flag } from "../model/flags";
import { usedKeys, visibleSpans } from "../model/spans";
import type { Track } from "../model/types";

const DOUBTFUL = 0.5; // confidence below which a stretch is marked

export const percent = (frame: number, frames: number) => `${(100 * frame) / frames}%`;

function Diamond({ frame, frames, hollow }: { frame: number; frames: number; hollow?: boolean }) {
  return (
    <svg x={percent(frame + 0.5, frames)} y="50%" class={hollow ? "diamond hollow" : "diamond"}>
      <path d="M0-4.5 4.5 0 0 4.5-4.5 0z" />
    </svg>
  );
}

/** A bar a frame, as high as the tracker's confidence, for the frames that `pick` takes. */
function bars(course: Course, pick: (confidence: number) => boolean): string {
  return course
    .map((sighting, frame) => {
      if (!sighting || sighting.source === "provisional" || !pick(sighting.confidence)) return "";
      return `M${frame} 10v-${(1 + 9 * sighting.confidence).toFixed(1)}h1V10z`;
    })
    .join("");
}

export function TrackLane({ track, course, frames }: { track: Track; course: Course; frames: number }) {
  return (
    <svg class="lane" aria-hidden="true">
      <svg viewBox={`0 0 ${frames} 10`} preserveAspectRatio="none">
        {visibleSpans(track, frames).map(({ first, last }) => (
          <rect class="span" x={first} width={last + 1 - first} height={10} />
        ))}
        <path class="sure" d={bars(course, (confidence) => confidence >= DOUBTFUL)} />
        <path class="doubtful" d={bars(course, (confidence) => confidence < DOUBTFUL)} />
      </svg>
      {usedKeys(track, frames).map(({ frame }) => (
        <Diamond frame={frame} frames={frames} />
      ))}
    </svg>
  );
}

/** Set is a filled bar, unset a thin line, and untouched is empty. */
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
        <Diamond frame={frame} frames={frames} hollow={!value} />
      ))}
    </svg>
  );
}
