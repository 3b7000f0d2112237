import type { Schemas } from "../../api/client";

export type Video = Schemas["VideoView"];
export type Project = Schemas["ProjectView"];
export type Outline = Schemas["Outline"];
export type Doubt = Schemas["DoubtView"];
export type Link = Schemas["LinkView"];
export type Version = Schemas["Version"];
export type ShownTrack = Schemas["ShownTrack"];
export type Track = Schemas["StitchedTrack"];
export type Comment = Schemas["CommentView"];
