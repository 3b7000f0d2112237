// Strokes on a 20 x 20 grid.
const SHAPES = {
  play: "M6.5 4.5v11l9-5.5z",
  pause: "M7 4.5v11M13 4.5v11",
  next: "m8 5 5 5-5 5",
  previous: "m12 5-5 5 5 5",
  nextKey: "m4 6 4 4-4 4M14 7l3 3-3 3-3-3z",
  previousKey: "m16 6-4 4 4 4M6 7l3 3-3 3-3-3z",
  undo: "M7.5 4 4 7.5 7.5 11M4 7.5h8a4 4 0 0 1 0 8H9",
  redo: "M12.5 4 16 7.5 12.5 11M16 7.5H8a4 4 0 0 0 0 8h3",
  draw: "M9 14H3.5V4.5h12V9M15 11.5v6M12 14.5h6",
  zoomIn: "M9 3.5a5.5 5.5 0 1 0 .01 0M13 13l4 4M6.5 9h5M9 6.5v5",
  zoomOut: "M9 3.5a5.5 5.5 0 1 0 .01 0M13 13l4 4M6.5 9h5",
  fit: "M3.5 7.5v-3h3M13.5 4.5h3v3M16.5 12.5v3h-3M6.5 15.5h-3v-3",
  dim: "M10 3.5a6.5 6.5 0 1 0 .01 0M10 3.5v13M10 7h5M10 10h6.5M10 13h5",
  locked: "M5 9h10v7.5H5zM7 9V6.5a3 3 0 0 1 6 0V9",
  unlocked: "M5 9h10v7.5H5zM7 9V6.5a3 3 0 0 1 5.7-1.3",
  shown: "M2.5 10C6 4 14 4 17.5 10 14 16 6 16 2.5 10M10 8a2 2 0 1 0 .01 0",
  hidden: "M2.5 10C6 4 14 4 17.5 10 14 16 6 16 2.5 10M4 16 16 4",
  key: "m10 4.5 5.5 5.5-5.5 5.5L4.5 10z",
  split: "M2.5 10H7M13 10h4.5M11.5 4l-3 12",
  join: "M2.5 10H8L5.5 7.5M8 10l-2.5 2.5M17.5 10H12l2.5-2.5M12 10l2.5 2.5",
  swap: "M2.5 6H6l8 8h3.5M2.5 14H6l8-8h3.5",
  range: "M3.5 5v10M16.5 5v10M6.5 10h.5M9.7 10h.6M13 10h.5",
  filter: "M3.5 5h13l-5 6v4.5l-3-1.5v-3z",
  starts: "M5 4.5v11M16.5 10h-8M13 6.5l3.5 3.5-3.5 3.5",
  ends: "M15 4.5v11M3.5 10h8M8 6.5l3.5 3.5L8 13.5",
  follow: "M3 15c5 0 4-9 13-9M13 3l3 3-3 3",
  remove: "M4 6h12M8 6V4h4v2M5.5 6l.8 10h7.4l.8-10",
  unlink: "m6 6 8 8M14 6l-8 8",
  help: "M10 2.5a7.5 7.5 0 1 0 .01 0M7.8 8a2.2 2.2 0 1 1 3.2 2q-1 .5-1 1.5M10 14v.1",
};

export type IconName = keyof typeof SHAPES;

export function Icon({ name }: { name: IconName }) {
  return (
    <svg class={`icon ${name}`} viewBox="0 0 20 20" aria-hidden="true">
      <path d={SHAPES[name]} />
    </svg>
  );
}
