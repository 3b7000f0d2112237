import { expect, test } from "vitest";
import { rebased } from "./rebase";

const shown = { name: "A", rates: { base_cents: 0, object_cents: 0, label_cents: { car: 3 } } };
const current = { ...shown, rates: { ...shown.rates, base_cents: 10 } };

test("only the fields that were edited replace what was set elsewhere", () => {
  const wanted = { rates: { base_cents: 0, object_cents: 5, label_cents: {} } };
  expect(rebased(wanted, shown, current)).toEqual({ rates: { ...wanted.rates, base_cents: 10 } });
});

test("a field that was edited in both places is refused, unless they agree", () => {
  expect(() => rebased({ rates: { base_cents: 7 } }, shown, current)).toThrow("Someone else");
  expect(rebased({ rates: { base_cents: 10 } }, shown, current)).toEqual({ rates: { base_cents: 10 } });
});
