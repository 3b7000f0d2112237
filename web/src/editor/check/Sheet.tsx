import { useLayoutEffect } from "preact/hooks";
import { belongsToPage } from "../commands/keystrokes";
import type { Editor } from "../editor";
import { goToCrop } from "../guide/steps/crops";
import { clamp, type Size } from "../model/boxes";
import type { Track } from "../model/types";
import type { Tile } from "./tiles";
import { TileView } from "./TileView";

// CSS pixels. check.css has the same gap, padding and caption.
const GAP = 8;
const PADDING = 12;
const CAPTION = 26;
const LEAST_SIDE = 120;
const MOST_SIDE = 340;

/** The largest crops of which `count` fit on the stage. If even the smallest do not, the sheet scrolls. */
function layout(count: number, stage: Size): { columns: number; side: number } {
  const [width, height] = [stage.width - 2 * PADDING + GAP, stage.height - 2 * PADDING + GAP];
  const fitting = Array.from({ length: count }, (_, i) =>
    Math.min(width / (i + 1), height / Math.ceil(count / (i + 1)) - CAPTION),
  );
  const side = Math.floor(clamp(Math.max(...fitting) - GAP, LEAST_SIDE, MOST_SIDE));
  return { columns: clamp(Math.floor(width / (side + GAP)), 1, count), side };
}

interface Props {
  editor: Editor;
  /** Undefined if the crops are of several tracks. */
  track: Track | undefined;
  tiles: Tile[];
  marked: Tile | undefined;
  /** Some boxes are provisional, and the tracker is at work on them. */
  waiting: boolean;
  changed(tile: Tile): boolean;
}

export function Sheet({ editor, track, tiles, marked, waiting, changed }: Props) {
  const { work } = editor;
  const { columns, side } = layout(tiles.length, work.view.stage.value);
  useLayoutEffect(() => {
    const moves: Record<string, number> = {
      ArrowLeft: -1,
      ArrowRight: 1,
      ArrowUp: -columns,
      ArrowDown: columns,
    };
    const moveMark = (event: KeyboardEvent) => {
      const move = moves[event.key];
      if (!move || belongsToPage(event, event.key)) return;
      event.preventDefault();
      event.stopPropagation();
      const tile = tiles[tiles.indexOf(marked!) + move];
      if (tile) goToCrop(work, tile.frame, true, tile.track);
    };
    addEventListener("keydown", moveMark, true);
    return () => removeEventListener("keydown", moveMark, true);
  });
  return (
    <section
      class="crops sheet"
      aria-label={track ? `Sheet of ${work.name(track)}` : "Doubtful frames"}
      aria-busy={waiting}
      style={{ gridTemplateColumns: `repeat(${columns}, ${side}px)` }}
    >
      {tiles.map((tile) => (
        <TileView
          key={`${tile.track.id} ${tile.frame}`}
          {...{ editor, tile, side, waiting }}
          named={!track}
          marked={tile === marked}
          changed={changed(tile)}
        />
      ))}
    </section>
  );
}
