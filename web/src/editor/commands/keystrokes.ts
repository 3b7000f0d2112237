type Keystroke = Pick<KeyboardEvent, "key" | "code" | "ctrlKey" | "metaKey" | "altKey" | "shiftKey">;

/** Such as "Ctrl+Shift+Z". On a layout without Latin letters or plain digits, a key is known by its place. */
export function keyName({ key, code, ctrlKey, metaKey, altKey, shiftKey }: Keystroke): string {
  const place = /^(?:Key|Digit)(.)$/.exec(code)?.[1];
  const byPlace = /[^ -~]/.test(key) || (code.startsWith("Digit") && !shiftKey);
  const base = key === " " ? "Space" : place && byPlace ? place : key.length > 1 ? key : key.toUpperCase();
  const shifted = shiftKey && /^[A-Z]/.test(base); // "?" and "+" already include their Shift
  return [(ctrlKey || metaKey) && "Ctrl", altKey && "Alt", shifted && "Shift", base]
    .filter(Boolean)
    .join("+");
}

/** Fields keep their keys, and a focused button keeps those that press it. */
export function belongsToPage(event: KeyboardEvent, name: string): boolean {
  const target = event.target as Element;
  if (document.querySelector("dialog[open]") || target.closest("input, select, textarea")) return true;
  return (name === "Enter" || name === "Space") && !!target.closest("button, a");
}
