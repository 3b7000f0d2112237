import { signal } from "@preact/signals";

const MAX_ENTRIES = 1000;

/** One undo step, and the frame on which it was made. Browsers store it under these field names. */
export interface UndoEntry<State> {
  before: State;
  after: State;
  frame: number;
  /** Consecutive entries with the same value, such as the nudges of one box, are undone together. */
  series?: string;
}

export class History<State> {
  readonly done = signal<readonly UndoEntry<State>[]>([]);
  readonly undone = signal<readonly UndoEntry<State>[]>([]);

  record(entry: UndoEntry<State>): void {
    const done = this.done.value;
    const last = done.at(-1);
    const continues = entry.series && entry.series === last?.series && !this.undone.value.length;
    this.done.value = continues
      ? done.with(-1, { ...entry, before: last.before })
      : [...done, entry].slice(-MAX_ENTRIES);
    this.undone.value = [];
  }

  undo(): UndoEntry<State> | undefined {
    return this.shift(this.done, this.undone);
  }

  redo(): UndoEntry<State> | undefined {
    return this.shift(this.undone, this.done);
  }

  clear(): void {
    this.done.value = this.undone.value = [];
  }

  private shift(from: this["done"], to: this["done"]): UndoEntry<State> | undefined {
    const entry = from.value.at(-1);
    if (entry) {
      from.value = from.value.slice(0, -1);
      to.value = [...to.value, entry];
    }
    return entry;
  }
}
