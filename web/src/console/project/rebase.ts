type Settings = Record<string, unknown>;

const same = (a: unknown, b: unknown) => JSON.stringify(a) === JSON.stringify(b);

/**
 * Whether to merge a value field by field. A mapping by label is not, since a form deletes an entry by
 * omitting it.
 */
const isGroup = (name: string, value: unknown): value is Settings =>
  !!value && typeof value === "object" && !Array.isArray(value) && !name.startsWith("label_");

/**
 * A three-way merge of the form's values (`wanted`), those it was filled with (`shown`) and the server's
 * (`current`). Unedited fields take the server's value, so a stale page reverts nothing. Throws if both sides
 * changed a field differently.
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
