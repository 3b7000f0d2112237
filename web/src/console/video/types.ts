import type { Schemas } from "../../api/client";

export type Video = Schemas["VideoView"];
