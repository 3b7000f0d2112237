type Keystroke = Pick<KeyboardEvent, "key" | "code" | "ctrlKey" | "metaKey" | "altKey" | "shiftKey">;

/**
 * Names a keystroke, such as "Ctrl+Shift+Z". On a layout without Latin letters or unshifted digits, the key's
 * physical position gives the name.
 */
export function keyName({ key, code, ctrlKey, metaKey, altKey, shiftKey }: Keystroke): string {
  const place = /^(?:Key|Digit)(.)$/.exec(code)?.[1];
  const byPlace = /[^ -~]/.test(key) || (code.startsWith("Digit") && !shiftKey);
  const base = key === " " ? "Space" : place && byPlace ? place : key.length > 1 ? key : key.toUpperCase();
  const shifted = shiftKey && /^[A-Z]/.test(base); // "?" and "+" already include their Shift
  return [(ctrlKey || metaKey) && "Ctrl", altKey && "Alt", shifted && "Shift", base]
    .filter(Boolean)
    .join("+");
}

/**
 * Whether to leave a key to the browser: any key in a field or dialog, and Enter or Space on a button or
 * link.
 */
export function belongsToPage(event: KeyboardEvent, name: string): boolean {
  const target = event.target as Element;
  if (document.querySelector("dialog[open]") || target.closest("input, select, textarea")) return true;
  return (name === "Enter" || name === "Space") && !!target.closest("button, a");
}
