import { useEffect, useState } from "preact/hooks";
import { type Api, body, errorMessage, type Schemas } from "../../api/client";
import { formatMoney } from "../../ui/format";

/** A worker's earnings so far. Unless `always`, it renders nothing if they are zero or cannot be fetched. */
export function Earnings({ api, always }: { api: Api; always?: boolean }) {
  const [earnings, setEarnings] = useState<Schemas["Earnings"] | string>("");
  useEffect(
    () => void body(api.GET("/api/earnings")).then(setEarnings, (error) => setEarnings(errorMessage(error))),
    [],
  );
  if (typeof earnings === "string") return always ? <p class="problem">{earnings}</p> : null;

  const { currency, jobs, owed_cents, paid_cents, held_cents, donated_cents, hourly_cents } = earnings;
  if (!always && !(owed_cents || paid_cents || held_cents || donated_cents)) return null;
  const amounts = {
    "Owed to you": owed_cents,
    "Paid to you": paid_cents,
    "Held for review": held_cents || null,
    Donated: donated_cents || null,
    "For an hour's work": hourly_cents,
  };
  return (
    <dl class="figures" aria-label="Your earnings">
      <dt>Jobs done</dt>
      <dd>{jobs}</dd>
      {Object.entries(amounts).map(
        ([name, cents]) =>
          cents !== null && (
            <>
              <dt>{name}</dt>
              <dd>{formatMoney(cents, currency)}</dd>
            </>
          ),
      )}
    </dl>
  );
}
