import type { Editor } from "../editor";
import type { Point } from "../model/boxes";
import { stepBy } from "../video/playhead";
import { belongsToPage, keyName } from "./keystrokes";
import { selectNext } from "./navigation";
import { COMMANDS } from "./shortcuts";
import { nudge } from "./tracks";

const ARROWS: Record<string, Point> = {
  ArrowLeft: { x: -1, y: 0 },
  ArrowRight: { x: 1, y: 0 },
  ArrowUp: { x: 0, y: -1 },
  ArrowDown: { x: 0, y: 1 },
};
const BIG_NUDGE = 10; // source pixels
const PAN = 60; // CSS pixels

function arrow(editor: Editor, event: KeyboardEvent, { x, y }: Point): void {
  const { work } = editor;
  const far = event.shiftKey ? BIG_NUDGE : 1;
  const { middle } = work.view;
  if (event.altKey)
    return work.view.pin(work.view.toSource({ x: middle.x + x * PAN, y: middle.y + y * PAN }), middle);
  // A held key would pile up behind a slow seek, and go on after it is let go.
  if (event.repeat && editor.hasDeferred) return;
  editor.run({
    waitsForSeek: !!work.selected.value,
    run() {
      const selected = work.selected.value;
      if (selected && work.displayBox(selected) && work.editable(selected)) {
        if (work.isStill) nudge(work, selected, { x: x * far, y: y * far }, event.ctrlKey || event.metaKey);
      } else if (x) stepBy(work.playhead, x * far);
    },
  });
}

/** Runs the guide's answer for a key, or else its shortcut. Returns whether the key was used. */
export function handleKey(editor: Editor, event: KeyboardEvent): boolean {
  const name = keyName(event);
  if (belongsToPage(event, name)) return false;
  if (editor.pointer.busy && name !== "Escape") return false;

  if (event.key === "Tab") {
    const onStage = (event.target as Element).matches(".stage");
    return onStage && selectNext(editor.work, editor.guide, event.shiftKey ? -1 : 1);
  }
  const direction = ARROWS[event.key];
  const answer = editor.prompt.value?.answers.find(({ key }) => key === name);
  const command = COMMANDS.find(({ keys }) => keys.includes(name));
  if (direction) arrow(editor, event, direction);
  else if (event.repeat && (answer || !command?.repeats)) return !!(answer ?? command);
  else if (answer) editor.answer(answer);
  else if (command) editor.run(command);
  return !!(direction ?? answer ?? command);
}
