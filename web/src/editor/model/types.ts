import type { Schemas } from "../../api/client";

export type Job = Schemas["JobView"];
export type Track = Schemas["Track-Output"];
export type KeyFrame = Schemas["KeyFrame"];
export type Label = Schemas["Label"];
export type Attribute = Schemas["Attribute"];
export type Path = Schemas["PathView"];
export type EarlierObject = Schemas["EarlierObject"];
export type Question = Pick<Schemas["Question"], "kind" | "tracks" | "frames">;

/** Left, top, right and bottom, in pixels of the upright source frame. */
export type Box = KeyFrame["box"];
export type Geometry = Pick<Track, "keys" | "outside">;
/** Names the track of an earlier segment that is the same object. */
export type Link = Track["continues"];
export type Direction = 1 | -1;

/** One box of a track, which `track` names by its id. */
export interface Sighting {
  track: string;
  frame: number;
}

export interface Change<T = Schemas["Change"]["value"]> {
  frame: number;
  value: T;
}
