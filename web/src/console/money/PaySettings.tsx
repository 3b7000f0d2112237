import { useState } from "preact/hooks";
import { NumberField, SettingsForm } from "../forms";
import type { ProjectProps } from "../project/types";
import { MoneyField, centsIn } from "./MoneyField";

export function PaySettings({ project, change }: ProjectProps) {
  const { rates, crowd, labels } = project;

  function save(field: (name: string) => string) {
    const cents = (name: string) => centsIn(field(name));
    const priced = labels.filter(({ id }) => field(`rate-${id}`));
    return change({
      rates: {
        currency: field("currency").toUpperCase(),
        base_cents: cents("base"),
        object_cents: cents("object"),
        check_cents: cents("check"),
        completion_cents: cents("completion"),
        label_cents: Object.fromEntries(priced.map(({ id }) => [id, cents(`rate-${id}`)])),
        paid_objects: Number(field("paid_objects")),
      },
      crowd: {
        budget_cents: field("budget") ? cents("budget") : null,
        charity: field("charity").trim() || null,
        market: (field("market") || null) as typeof crowd.market,
        live: !!field("live"),
        academic: !!field("academic"),
        redo_omissions: !!field("redo_omissions"),
        expected_minutes: Number(field("expected_minutes")) || crowd.expected_minutes,
      },
    });
  }

  return (
    <SettingsForm title="Pay and budget" values={project} onSubmit={save}>
      <p class="muted">A job keeps the rates at which it was taken.</p>
      <div class="fields">
        <MoneyField currency={rates.currency} label="Base pay per job" name="base" cents={rates.base_cents} />
        <MoneyField
          currency={rates.currency}
          label="Bonus per object"
          name="object"
          cents={rates.object_cents}
        />
        <MoneyField
          currency={rates.currency}
          label="Bonus per proposed track"
          name="check"
          cents={rates.check_cents}
        />
        <MoneyField
          currency={rates.currency}
          label="Completion bonus"
          name="completion"
          cents={rates.completion_cents}
        />
        <NumberField
          label="Most paid objects per job"
          name="paid_objects"
          min={1}
          value={rates.paid_objects}
        />
        <MoneyField
          currency={rates.currency}
          label="Budget, with fees"
          name="budget"
          cents={crowd.budget_cents}
          placeholder="needed for paid work"
        />
        <label>
          Currency
          <input name="currency" required pattern="[A-Za-z]{3}" defaultValue={rates.currency} />
        </label>
        <label class="double">
          Charity that workers may donate to
          <input name="charity" placeholder="none" defaultValue={crowd.charity ?? ""} />
        </label>
      </div>
      <details>
        <summary>Bonus by label</summary>
        <div class="fields">
          {labels.map(({ id, name }) => (
            <MoneyField
              currency={rates.currency}
              label={name}
              name={`rate-${id}`}
              cents={rates.label_cents[id]}
              placeholder="as above"
            />
          ))}
        </div>
      </details>
      <label class="line">
        <input type="checkbox" name="redo_omissions" defaultChecked={crowd.redo_omissions} /> Have a segment
        done once more if it lacks an object that its neighbour has
      </label>
      <MarketFields crowd={crowd} />
    </SettingsForm>
  );
}

function MarketFields({ crowd }: { crowd: ProjectProps["project"]["crowd"] }) {
  const [market, setMarket] = useState<string>(crowd.market ?? "");
  return (
    <>
      <div class="fields">
        <label>
          Workers come from
          <select name="market" value={market} onChange={(event) => setMarket(event.currentTarget.value)}>
            <option value="">Invitations only</option>
            <option value="prolific">Prolific, and invitations</option>
            <option value="mturk">Mechanical Turk, and invitations</option>
          </select>
        </label>
        {market && (
          <NumberField
            label="Minutes that a job takes"
            name="expected_minutes"
            min={1}
            value={crowd.expected_minutes}
          />
        )}
      </div>
      {market === "prolific" && (
        <label class="line">
          <input type="checkbox" name="academic" defaultChecked={crowd.academic} /> Our Prolific account has
          the academic fee
        </label>
      )}
      {market && (
        <label class="line">
          <input type="checkbox" name="live" defaultChecked={crowd.live} /> Live: post published segments on
          the market, and spend real money
        </label>
      )}
    </>
  );
}
