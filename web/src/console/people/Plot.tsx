import { type Measure, MEASURES, type Person } from "./measures";

const COLOURS = ["#6ea8fe", "#f2c05c", "#5fd39a", "#ff8585", "#b79cff", "#5fd3e0", "#ff9fd6", "#e8ebf1"];
const [WIDTH, HEIGHT] = [880, 220];
const [LEFT, RIGHT, TOP, BOTTOM] = [64, WIDTH - 12, 10, HEIGHT - 24];
const DAY_MS = 86_400_000;
const MOST_DATES = 8;

const dayName = new Intl.DateTimeFormat(undefined, { month: "short", day: "numeric", timeZone: "UTC" })
  .format;

/** Round values from 0 to at least `highest`. */
function ticksUpTo(highest: number): number[] {
  const unit = 10 ** Math.floor(Math.log10(highest / 4));
  const step = unit * [1, 2, 5, 10].find((times) => times * unit * 5 >= highest)!;
  return Array.from({ length: Math.ceil(highest / step - 1e-9) + 1 }, (_, n) => n * step);
}

/** One figure from day to day, with a line for each of the people who worked longest. */
export function Plot({ people, measure }: { people: Person[]; measure: Measure }) {
  const { name, format } = MEASURES[measure];
  const plotted = people.toSorted((a, b) => b.total.hours - a.total.hours).slice(0, COLOURS.length);
  const lines = plotted.map((person, index) => ({
    person,
    colour: COLOURS[index],
    points: Object.entries(person.days).flatMap(([day, { [measure]: value }]) =>
      value === null ? [] : { day: Date.parse(day) / DAY_MS, value },
    ),
  }));
  const points = lines.flatMap((line) => line.points);
  if (!points.length) return <p class="muted">Nobody has this figure in these days.</p>;

  const days = points.map(({ day }) => day);
  const [first, count] = [Math.min(...days), Math.max(...days) - Math.min(...days) + 1];
  const ticks = ticksUpTo(Math.max(...points.map(({ value }) => value)) || 1);
  const x = (day: number) => LEFT + ((day - first + 0.5) / count) * (RIGHT - LEFT);
  const y = (value: number) => BOTTOM - (value / ticks.at(-1)!) * (BOTTOM - TOP);
  const every = Math.ceil(count / MOST_DATES);
  const dates = Array.from({ length: Math.ceil(count / every) }, (_, n) => first + n * every);

  return (
    <figure class="plot">
      <svg viewBox={`0 0 ${WIDTH} ${HEIGHT}`} role="img" aria-label={`${name}, by day`}>
        {ticks.map((tick) => (
          <g>
            <line x1={LEFT} x2={RIGHT} y1={y(tick)} y2={y(tick)} />
            <text x={LEFT - 8} y={y(tick) + 4} text-anchor="end">
              {format(tick)}
            </text>
          </g>
        ))}
        {dates.map((day) => (
          <text x={x(day)} y={HEIGHT - 4} text-anchor="middle">
            {dayName(day * DAY_MS)}
          </text>
        ))}
        {lines.map(({ person, colour, points }) => (
          <g key={person.id} stroke={colour} fill={colour}>
            <polyline points={points.map(({ day, value }) => `${x(day)},${y(value)}`).join(" ")} />
            {points.map(({ day, value }) => (
              <circle cx={x(day)} cy={y(value)} r={3}>
                <title>{`${person.name}, ${dayName(day * DAY_MS)}: ${format(value)}`}</title>
              </circle>
            ))}
          </g>
        ))}
      </svg>
      <figcaption>
        {lines.map(({ person, colour }) => (
          <span key={person.id} style={{ color: colour }}>
            ● {person.name}
          </span>
        ))}
        {people.length > plotted.length && <span class="muted">The {plotted.length} who worked longest</span>}
      </figcaption>
    </figure>
  );
}
