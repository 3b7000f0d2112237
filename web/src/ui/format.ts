/** Such as "1 frame" or "1,200 frames". */
export function pluralize(number: number, noun: string): string {
  return `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
}

/** Such as "a, b, and c". */
export function formatList(names: string[]): string {
  return new Intl.ListFormat("en").format(names);
}

/** An ISO timestamp in the browser's locale and time zone, without the year if that is the current one. */
export function formatDateTime(timestamp: string): string {
  const date = new Date(timestamp);
  const year = date.getFullYear() === new Date().getFullYear() ? undefined : "numeric";
  return date.toLocaleString(undefined, {
    year,
    month: "short",
    day: "numeric",
    hour: "numeric",
    minute: "2-digit",
  });
}

export function formatMoney(cents: number, currency: string): string {
  // A fraction is never rounded away, even in a currency that is usually shown without one.
  const minimumFractionDigits = cents % 100 ? 2 : undefined;
  return new Intl.NumberFormat("en", { style: "currency", currency, minimumFractionDigits }).format(
    cents / 100,
  );
}

/** What an attribute's choice is called now. Tracks hold the value that it had at first. */
export function choiceName(attribute: { choice_names?: Record<string, string> }, value: string): string {
  return new Map(Object.entries(attribute.choice_names ?? {})).get(value) ?? value;
}
