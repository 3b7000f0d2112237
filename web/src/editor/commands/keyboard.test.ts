import { expect, test } from "vitest";
import { keyName } from "./keystrokes";
import { COMMANDS } from "./shortcuts";

test.each([
  [{ key: "f", code: "KeyF" }, "F"],
  [{ key: "F", code: "KeyF" }, "F"], // Caps Lock
  [{ key: "а", code: "KeyF" }, "F"], // Russian
  [{ key: "a", code: "KeyQ" }, "A"], // French
  [{ key: "é", code: "Digit2" }, "2"],
  [{ key: "&", code: "Digit1" }, "1"],
  [{ key: "µ", code: "KeyM", altKey: true }, "Alt+M"], // macOS
  [{ key: "z", code: "KeyZ", metaKey: true, shiftKey: true }, "Ctrl+Shift+Z"],
  [{ key: "?", code: "Slash", shiftKey: true }, "?"],
  [{ key: "=", code: "Digit0", shiftKey: true }, "="], // German
  [{ key: " ", code: "Space" }, "Space"],
])("%j is %s", (stroke, name) => {
  expect(keyName({ ctrlKey: false, metaKey: false, altKey: false, shiftKey: false, ...stroke })).toBe(name);
});

test("no key has two commands", () => {
  const keys = COMMANDS.flatMap((command) => command.keys);
  expect(keys).toEqual([...new Set(keys)]);
});
