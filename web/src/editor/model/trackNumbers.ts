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

/**
 * Gives each track a number and a colour. Ids made by the editor begin with the number, so both survive
 * reloads, deletions and the move to the next segment. Other ids are numbered in the order they are seen.
 */
export class TrackNumbers {
  private numbers = new Map<string, number>();

  constructor(ids: string[]) {
    for (const id of [...ids.filter(numberIn), ...ids]) this.number(id);
  }

  number(id: string): number {
    if (!this.numbers.has(id)) {
      const own = numberIn(id);
      this.numbers.set(id, own && ![...this.numbers.values()].includes(own) ? own : this.next());
    }
    return this.numbers.get(id)!;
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
    return Math.max(0, ...this.numbers.values()) + 1;
  }
}

function numberIn(id: string): number {
  return Number(/^(\d{1,5})(-|$)/.exec(id)?.[1] ?? 0);
}
