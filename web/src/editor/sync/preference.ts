import type { Signal } from "@preact/signals";
import { storage } from "../../api/storage";

/** Carries a person's choice on to the next page. Until they make one, the signal keeps its default. */
export function keepPreference<T>(key: string, choice: Signal<T>): void {
  choice.value = JSON.parse(storage.get(key) ?? "null") ?? choice.peek();
  let known = choice.peek();
  choice.subscribe((value) => {
    if (value !== known) storage.set(key, JSON.stringify((known = value)));
  });
}
