import { overlap } from "../model/boxes";
import type { Tile } from "./tiles";

const UNCHANGED = 0.85; // IoU

interface Shown {
  version: string;
  tiles: readonly Tile[];
  /** The crops of the version before. */
  before?: readonly Tile[];
}

/** Remembers each track's crops, to tell which of them its last edit has changed. */
export class Changes {
  private shown = new Map<string, Shown>();

  /** Returns whether a crop is new, or its box has moved. Crops are remembered only if they are `final`. */
  since(id: string, version: string, tiles: readonly Tile[], final: boolean): (tile: Tile) => boolean {
    const last = this.shown.get(id);
    const before = last?.version === version ? last.before : last?.tiles;
    if (final) this.shown.set(id, { version, tiles, before });
    return ({ frame, shown }) => {
      if (!before || shown?.source === "key") return false;
      const old = before.find((tile) => tile.frame === frame);
      return old?.shown && shown
        ? overlap(old.shown.box, shown.box) < UNCHANGED
        : !old || old.shown !== shown;
    };
  }
}
