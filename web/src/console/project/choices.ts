import type { Schemas } from "../../api/client";
import { choiceName } from "../../ui/format";

export type Choices = Pick<Schemas["Attribute"], "choices" | "choice_names">;

export const namesOf = (attribute: Choices) => attribute.choices.map((value) => choiceName(attribute, value));

/**
 * The choices that have these names. Tracks hold a choice's value, which never changes. In a list of the same
 * length, a new name in the place of one that has gone renames that choice.
 */
export function withNames(before: Choices = { choices: [] }, names: string[]): Choices {
  const old = namesOf(before);
  const choices = names.map((name, place) => {
    const isRenamed = names.length === old.length && !names.includes(old[place]!);
    const kept = before.choices[old.includes(name) ? old.indexOf(name) : isRenamed ? place : -1];
    let value = name;
    while (before.choices.includes(value)) value += "_";
    return kept ?? value;
  });
  const renamed = choices
    .map((value, place) => [value, names[place]!])
    .filter(([value, name]) => value !== name);
  return { choices, choice_names: Object.fromEntries(renamed) };
}
