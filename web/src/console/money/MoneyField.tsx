import { NumberField } from "../forms";

interface Props {
  label: string;
  name: string;
  currency: string;
  cents?: number | null;
  min?: number;
  placeholder?: string;
}

/** A field for money. It shows currency units, and `centsIn` turns its text into the API's cents. */
export function MoneyField({ label, currency, cents, ...field }: Props) {
  const { maximumFractionDigits } = new Intl.NumberFormat("en", {
    style: "currency",
    currency,
  }).resolvedOptions();
  const isWhole = maximumFractionDigits === 0 && !((cents ?? 0) % 100);
  return (
    <NumberField
      {...field}
      label={`${label} (${currency})`}
      step={isWhole ? 1 : 0.01}
      value={cents == null ? undefined : (cents / 100).toFixed(isWhole ? 0 : 2)}
    />
  );
}

export const centsIn = (typed: string) => Math.round(100 * Number(typed));
