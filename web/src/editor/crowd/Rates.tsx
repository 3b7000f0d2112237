import type { Schemas } from "../../api/client";
import { pluralize, formatMoney } from "../../ui/format";

/** What a job pays. */
export function Rates({ labels, rates }: Pick<Schemas["Preview"], "labels" | "rates">) {
  const money = (cents: number) => formatMoney(cents, rates.currency);
  const prices = labels.map(({ id, name }) => ({
    name,
    cents: new Map(Object.entries(rates.label_cents)).get(id) ?? rates.object_cents,
  }));
  return (
    <>
      <dl class="figures" aria-label="Pay">
        <dt>For the job</dt>
        <dd>{money(rates.base_cents + rates.completion_cents)}</dd>
        {prices.map(
          ({ name, cents }) =>
            cents > 0 && (
              <>
                <dt>For each {name}</dt>
                <dd>{money(cents)}</dd>
              </>
            ),
        )}
        {rates.check_cents > 0 && (
          <>
            <dt>For checking a track that is there already</dt>
            <dd>{money(rates.check_cents)}</dd>
          </>
        )}
      </dl>
      {prices.some(({ cents }) => cents) && <p class="muted">{capRule(rates.paid_objects)}</p>}
    </>
  );
}

export function capRule(cap: number): string {
  return `Pay for more than ${pluralize(cap, "object")} in a job is held for review, for at most seven days. It is not guaranteed.`;
}
