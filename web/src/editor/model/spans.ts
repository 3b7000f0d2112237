import type { Change, Geometry, KeyFrame } from "./types";

/** Frames from `first` to `last`, both included. */
export interface Span {
  first: number;
  last: number;
}

/** The outside timeline, with its implicit start added: an object appears at its first key frame. */
export function outsideChanges({ keys, outside }: Geometry): Change<boolean>[] {
  const start = keys[0]!.frame;
  return outside[0] && outside[0].frame <= start ? outside : [{ frame: start, value: false }, ...outside];
}

export function visibleSpans(geometry: Geometry, frames: number): Span[] {
  const spans: Span[] = [];
  const changes = outsideChanges(geometry).filter((change) => change.frame < frames);
  let first: number | null = null;
  for (const { frame, value: outside } of [...changes, { frame: frames, value: true }]) {
    if (!outside) first ??= frame;
    else if (first !== null) {
      spans.push({ first, last: frame - 1 });
      first = null;
    }
  }
  return spans;
}

/** The spans in which both are visible. */
export function spansTogether(a: Geometry, b: Geometry, frames: number): Span[] {
  return visibleSpans(a, frames)
    .flatMap((one) =>
      visibleSpans(b, frames).map((other) => ({
        first: Math.max(one.first, other.first),
        last: Math.min(one.last, other.last),
      })),
    )
    .filter(({ first, last }) => first <= last);
}

export function contains(span: Span, frame: number): boolean {
  return span.first <= frame && frame <= span.last;
}

export function spanAt(geometry: Geometry, frames: number, frame: number): Span | undefined {
  return visibleSpans(geometry, frames).find((span) => contains(span, frame));
}

export function keysIn({ keys }: Geometry, span: Span): KeyFrame[] {
  return keys.filter((key) => contains(span, key.frame));
}

/** The key frames in visible spans. One in an outside span is stored, but not used. */
export function usedKeys(geometry: Geometry, frames: number): KeyFrame[] {
  return visibleSpans(geometry, frames).flatMap((span) => keysIn(geometry, span));
}

/** The used key frames that a person placed, which leaves out anchors. */
export function placedKeys(geometry: Geometry, frames: number): KeyFrame[] {
  return usedKeys(geometry, frames).filter((key) => !key.anchor);
}

/** Whether the track is visible, for each of the job's `frames`. */
export function visibility(geometry: Geometry, frames: number): boolean[] {
  const visible = new Array<boolean>(frames).fill(false);
  for (const { first, last } of visibleSpans(geometry, frames)) visible.fill(true, first, last + 1);
  return visible;
}

/** The shortest outside timeline under which an object with these keys is visible on just these frames. */
export function outsideFor(visible: readonly boolean[], keys: readonly KeyFrame[]): Change<boolean>[] {
  const changes = visible.flatMap((seen, frame) =>
    seen === (visible[frame - 1] ?? false) ? [] : [{ frame, value: !seen }],
  );
  const start = keys[0]!.frame;
  return changes[0] && changes[0].frame <= start ? changes : [{ frame: start, value: true }, ...changes];
}
