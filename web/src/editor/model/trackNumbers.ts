import { sameLink } from "./equality";
import type { EarlierObject, Job, Link, Track } from "./types";

const COLOURS = [
  "#4fd1ff",
  "#ffb545",
  "#7ee081",
  "#ff7eb6",
  "#b79cff",
  "#f5ec5d",
  "#ff8566",
  "#4fe3c1",
  "#8fb0ff",
  "#e58cff",
  "#c4e86b",
  "#f0c9a0",
];

export function colourOf(number: number): string {
  return COLOURS[(number - 1) % COLOURS.length]!;
}

/** What a team member is told of the video's ids. A worker is told nothing, and counts from 1. */
type VideoNumbers = Pick<NonNullable<Job["place"]>, "numbers" | "next_number">;

/**
 * Gives each track a number and a colour. A track that has an id in the video gets that. Ids made by the
 * editor begin with the number, so it survives reloads, deletions and the move to the next segment. Other
 * tracks are numbered in the order they are seen.
 */
export class TrackNumbers {
  private numbers: Map<string, number>;
  private firstFree: number;
  /** The video's ids of the earlier objects that the person has picked. */
  private picked: { link: Link; number: number }[] = [];

  /** `linkOf` gives the earlier object that a track continues now. */
  constructor(
    ids: string[],
    video?: VideoNumbers | null,
    private linkOf: (id: string) => Link = () => undefined,
  ) {
    this.numbers = new Map(Object.entries(video?.numbers ?? {}));
    this.firstFree = video?.next_number ?? 1;
    for (const id of [...ids.filter((id) => numberIn(id) >= this.firstFree), ...ids]) this.number(id);
  }

  number(id: string): number {
    if (!this.numbers.has(id)) {
      const own = numberIn(id);
      const isFree = own >= this.firstFree && ![...this.numbers.values()].includes(own);
      this.numbers.set(id, isFree ? own : this.next());
    }
    return this.picked.find(({ link }) => sameLink(link, this.linkOf(id)))?.number ?? this.numbers.get(id)!;
  }

  /** The number of each, by id, as a submission states them. */
  of(tracks: readonly Track[]): Record<string, number> {
    return Object.fromEntries(tracks.map(({ id }) => [id, this.number(id)]));
  }

  /** A track that continues this object has its number. */
  remember({ continues, id }: EarlierObject): void {
    this.picked.push({ link: continues, number: id });
  }

  colour(id: string): string {
    return colourOf(this.number(id));
  }

  newId(): string {
    const id = `${this.next()}-${crypto.getRandomValues(new Uint32Array(1))[0]!.toString(36)}`;
    this.number(id);
    return id;
  }

  private next(): number {
    return Math.max(this.firstFree - 1, ...this.numbers.values()) + 1;
  }
}

function numberIn(id: string): number {
  return Number(/^(\d{1,5})(-|$)/.exec(id)?.[1] ?? 0);
}
