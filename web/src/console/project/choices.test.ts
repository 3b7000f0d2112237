import { expect, test } from "vitest";
import { withNames } from "./choices";

test("a word that is changed in place renames its choice, and others are added, moved or removed", () => {
  const renamed = withNames({ choices: ["red", "blu"] }, ["red", "blue"]);
  expect(renamed).toEqual({ choices: ["red", "blu"], choice_names: { blu: "blue" } });
  expect(withNames(renamed, ["blue", "red"]).choices).toEqual(["blu", "red"]);
  expect(withNames(renamed, ["green"])).toEqual({ choices: ["green"], choice_names: {} });
  expect(withNames(renamed, ["red", "blue", "blu"]).choice_names).toEqual({ blu: "blue", blu_: "blu" });
});
