import type { Span } from "./spans";
import type { Job } from "./types";

/** Frames that a neighbouring segment has too. */
export interface SharedSpan extends Span {
  /** The explanation to show on these frames. */
  meaning: string;
}

export function sharedSpans({ shared, frames, place }: Job, correcting: boolean): SharedSpan[] {
  const meaning = (offset: number) => {
    if (!place) return "These frames may be shared with another job. Box every object on them as usual.";
    const effect = correcting
      ? "What you change here changes in both."
      : "Box every object on them: the two are joined here, and each object is exported once.";
    return `These frames are shared with segment ${place.number + 1 + offset}. ${effect}`;
  };
  return [
    { first: 0, last: Math.min(shared.before, frames) - 1, meaning: meaning(-1) },
    { first: Math.max(frames - shared.after, 0), last: frames - 1, meaning: meaning(1) },
  ].filter(({ first, last }) => first <= last);
}
