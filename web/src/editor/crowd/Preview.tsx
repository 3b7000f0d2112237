import type { Schemas } from "../../api/client";
import { pluralize, formatMoney } from "../../ui/format";
import { BasicInstructions } from "../dialogs/Instructions";

/** What a market's worker sees before accepting. */
export function Preview({ preview: { instructions, labels, rates } }: { preview: Schemas["Preview"] }) {
  const money = (cents: number) => formatMoney(cents, rates.currency);
  const prices = labels.map(({ id, name }) => ({
    name,
    cents: new Map(Object.entries(rates.label_cents)).get(id) ?? rates.object_cents,
  }));
  return (
    <main class="preview card">
      <h1>Put boxes on the objects in a short video</h1>
      {instructions && <p class="user-text">{instructions}</p>}
      <ul>
        <BasicInstructions labels={labels} checked />
      </ul>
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
      <p>
        <b>Accept the task to begin.</b>
      </p>
    </main>
  );
}

export function capRule(cap: number): string {
  return `Pay for more than ${pluralize(cap, "object")} in a job is held for review, for at most seven days. It is not guaranteed.`;
}
