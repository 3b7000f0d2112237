type Settings = Record<string, unknown>;

const same = (a: unknown, b: unknown) => JSON.stringify(a) === JSON.stringify(b);

/** A mapping by label is one setting, since a form takes an entry away by leaving it out. */
const isGroup = (name: string, value: unknown): value is Settings =>
  !!value && typeof value === "object" && !Array.isArray(value) && !name.startsWith("label_");

/**
 * A form sends all of its fields. Those that still are as `shown` take their `current` values, so that a page
 * which has been open for a while does not put back a rate or a budget that was changed elsewhere.
 */
export function rebased<Change extends Settings>(wanted: Change, shown: Settings, current: Settings): Change {
  const entries = Object.entries(wanted).map(([name, value]) => {
    const [before, now] = [shown[name], current[name]];
    if (isGroup(name, value)) return [name, rebased(value, before as Settings, now as Settings)];
    if (same(value, before)) return [name, now];
    if (same(now, before) || same(now, value)) return [name, value];
    throw new Error("Someone else has changed this meanwhile. Reload the page to see how it stands.");
  });
  return Object.fromEntries(entries);
}
