import { signal } from "@preact/signals";

const LONGEST = 1000;

export interface Act<State> {
  before: State;
  after: State;
  frame: number;
  /** Neighbouring acts of one series, such as the nudges of one box, are undone together. */
  series?: string;
}

export class History<State> {
  readonly done = signal<readonly Act<State>[]>([]);
  readonly undone = signal<readonly Act<State>[]>([]);

  record(act: Act<State>): void {
    const done = this.done.value;
    const last = done.at(-1);
    const continues = act.series && act.series === last?.series && !this.undone.value.length;
    this.done.value = continues
      ? done.with(-1, { ...act, before: last.before })
      : [...done, act].slice(-LONGEST);
    this.undone.value = [];
  }

  undo(): Act<State> | undefined {
    return this.shift(this.done, this.undone);
  }

  redo(): Act<State> | undefined {
    return this.shift(this.undone, this.done);
  }

  clear(): void {
    this.done.value = this.undone.value = [];
  }

  private shift(from: this["done"], to: this["done"]): Act<State> | undefined {
    const act = from.value.at(-1);
    if (act) {
      from.value = from.value.slice(0, -1);
      to.value = [...to.value, act];
    }
    return act;
  }
}
