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
  return (
    <NumberField
      {...field}
      label={`${label} (${currency})`}
      step={0.01}
      value={cents == null ? undefined : (cents / 100).toFixed(2)}
    />
  );
}

export const centsIn = (typed: string) => Math.round(100 * Number(typed));
