import { isOccluded, withOccluded, withoutKey, withPlacedKey, withVisible } from "../model/edits";
import { keysIn, spanAt } from "../model/spans";
import type { Track } from "../model/types";
import type { Workspace } from "../workspace";
import type { Answer, Step } from "./step";

/** The answers to "Does the box fit?". `onward` gives the steps that follow an answer on a frame. */
export function boxAnswers(work: Workspace, track: Track, onward: (frame: number) => Step[]): Answer[] {
  const displayBox = work.displayBox(track);
  const { frame } = work;
  if (!displayBox) return [{ label: "Go on", key: "Enter", primary: true, run: () => onward(frame) }];
  const accept = () => {
    if (displayBox.source !== "key") work.put(withPlacedKey(track, work.job, frame, displayBox.box));
    return onward(frame);
  };
  const vanished = (gone: boolean) => () => {
    const search = markOutside(work, track, gone);
    return search && [...search, ...onward(frame)];
  };
  return [
    { label: "The box fits", key: "Enter", primary: true, run: accept },
    { label: "Hidden behind something", key: "H", run: vanished(false) },
    { label: "Gone from the picture", key: "G", run: vanished(true) },
    {
      label: "Partly covered",
      key: "Q",
      chosen: isOccluded(track, frame),
      run: () => work.put(withOccluded(track, frame, !isOccluded(track, frame))),
    },
  ];
}

/**
 * Marks the track as outside from this frame to the next key frame, or to the span's end, so that no false
 * box stays if the person stops here. Returns the steps that find the exact frames.
 */
function markOutside(work: Workspace, track: Track, gone: boolean): Step[] | undefined {
  const { frame, job } = work;
  const rest = withoutKey(track, frame);
  if (!rest.keys.length)
    return void work.showNotice("This is its only box. Press Delete to remove the object.");
  const span = spanAt(track, job.frames, frame)!;
  const keys = keysIn(rest, span).map((key) => key.frame);
  const before = keys.findLast((key) => key < frame);
  const after = keys.find((key) => key > frame);
  const first = before === undefined ? span.first : frame;
  const last = after === undefined ? span.last : before === undefined ? frame : after - 1;
  work.put(withoutKey(withVisible(track, job.frames, first, last, false), frame));

  const seen = [before, after].filter((key) => key !== undefined);
  const edges = seen.map((key): Step => ({ kind: "edge", track: track.id, seen: key, unseen: frame }));
  if (seen.length !== 1) return edges;
  return [
    ...edges,
    { kind: "away", track: track.id, direction: after === undefined ? 1 : -1, from: frame, gone },
  ];
}
