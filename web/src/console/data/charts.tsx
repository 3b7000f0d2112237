const compact = new Intl.NumberFormat("en", { notation: "compact" });

/** `counts` has one more than `edges`: below the first, between each two, and from the last. */
export function Histogram({ title, edges, counts }: { title: string; edges: number[]; counts: number[] }) {
  const most = Math.max(...counts, 1);
  const name = (bin: number) =>
    bin === 0
      ? `under ${edges[0]}`
      : bin === edges.length
        ? `${edges[bin - 1]}+`
        : `${edges[bin - 1]}–${edges[bin]}`;
  return (
    <figure>
      <figcaption>{title}</figcaption>
      <div class="histogram">
        {counts.map((count, bin) => (
          <>
            <span class="muted">{name(bin)}</span>
            <span class="amount" style={{ width: `${(100 * count) / most}%` }} />
            <span>{count > 0 && compact.format(count)}</span>
          </>
        ))}
      </div>
    </figure>
  );
}

/** Brightness goes by the square root of the count, so that rare places show beside a parked object. */
export function HeatMap({ title, grid }: { title: string; grid: number[][] }) {
  const most = Math.max(...grid.flat(), 1);
  return (
    <figure>
      <figcaption>{title}</figcaption>
      <svg class="heat-map" viewBox={`0 0 ${grid[0]!.length} ${grid.length}`} role="img" aria-label={title}>
        {grid.flatMap((row, y) =>
          row.map(
            (count, x) =>
              count > 0 && (
                <rect x={x} y={y} width={1} height={1} opacity={0.1 + 0.9 * Math.sqrt(count / most)} />
              ),
          ),
        )}
      </svg>
    </figure>
  );
}
