import type { Signal } from "@preact/signals";
import { storage } from "../../api/storage";

/**
 * Loads a signal from localStorage, and stores each change. Until the first, the signal keeps its default.
 */
export function persistPreference<T>(key: string, choice: Signal<T>): void {
  choice.value = JSON.parse(storage.get(key) ?? "null") ?? choice.peek();
  let known = choice.peek();
  choice.subscribe((value) => {
    if (value !== known) storage.set(key, JSON.stringify((known = value)));
  });
}
