import { choiceName } from "../../ui/format";
import { withAttribute, withOccluded, withOutside } from "./edits";
import { outsideChanges } from "./spans";
import { changeAt, timelineOf } from "./timeline";
import type { Attribute, Change, Label, Track } from "./types";

type Value = NonNullable<Change["value"]>;

/** One interface to a track's timelines: outside, occluded, or an attribute. */
export interface Flag extends Pick<Attribute, "choice_names"> {
  name: string;
  values: Value[];
  changes: Change[];
  /** The track with the value set from a frame on, or for undefined, with that frame's change taken away. */
  changed(frame: number, value: Value | undefined): Track;
}

export function valuesOf(attribute: Attribute): Value[] {
  return attribute.choices.length ? attribute.choices : [true, false];
}

export function valueName(attribute: Pick<Attribute, "choice_names">, value: Value): string {
  return typeof value === "string" ? choiceName(attribute, value) : value ? "Yes" : "No";
}

/** The names of the flags that are set on a frame, and the values of the other attributes. */
export function valuesAt(track: Track, label: Label, frame: number): string[] {
  return label.attributes.flatMap((attribute) =>
    shownValue(attribute, changeAt(timelineOf(track, attribute.id), frame)?.value),
  );
}

/** What stands beside a box for an attribute with this value: a flag's name, a choice's, or nothing. */
export function shownValue(attribute: Attribute, value?: Value | null): string[] {
  return value ? [value === true ? attribute.name : choiceName(attribute, value)] : [];
}

export function flagsOf(track: Track, label: Label): Flag[] {
  const builtIn = (name: string, changes: Change[], edit: typeof withOutside): Flag => ({
    name,
    values: [true, false],
    changes,
    changed: (frame, value) => edit(track, frame, value as boolean | undefined),
  });
  return [
    builtIn("Outside", outsideChanges(track), withOutside),
    builtIn("Occluded", track.occluded, withOccluded),
    ...label.attributes.map((attribute) => ({
      name: attribute.name,
      values: valuesOf(attribute),
      choice_names: attribute.choice_names,
      changes: timelineOf(track, attribute.id),
      changed: (frame: number, value: Value | undefined) => withAttribute(track, attribute.id, frame, value),
    })),
  ];
}
