import { useLayoutEffect } from "preact/hooks";
import { Crops } from "./check/Crops";
import { handleKey } from "./commands/keyboard";
import { Remarks } from "./crowd/Remarks";
import { Dialogs } from "./dialogs/Dialogs";
import type { Editor } from "./editor";
import { Header } from "./panels/Header";
import { Inspector } from "./panels/Inspector";
import { GuidePanel } from "./panels/GuidePanel";
import { SharedFrames } from "./panels/SharedFrames";
import { Toolbar } from "./panels/Toolbar";
import { CommentPanel } from "./people/CommentPanel";
import { Stage } from "./stage/Stage";
import { guardLeaving } from "./sync/leaveGuard";
import { Timeline } from "./timeline/Timeline";
import "./page.css";
import "./panels/side.css";

const NO_REPEAT_BUTTONS = ":is(aside, dialog, .bar) button";

/** Installs the page's keyboard, focus and leave handlers. They last as long as the page. */
function listen(editor: Editor): void {
  const stage = document.querySelector<HTMLElement>(".stage")!;
  const toStage = () => stage.focus({ focusVisible: false } as FocusOptions);
  let byMouse = false;
  addEventListener("keydown", (event) => {
    byMouse = false;
    const target = event.target as Element;
    const leavesField = event.key === "Escape" || (event.key === "Enter" && target.matches("input"));
    if (leavesField && target.matches("input, select") && !target.closest("dialog")) toStage();
    else if (handleKey(editor, event)) event.preventDefault();
  });
  // After a mouse has used a control, Enter and the letters should go on working on the video.
  addEventListener("pointerdown", () => (byMouse = true));
  addEventListener("change", ({ target }) => byMouse && !(target as Element).closest("dialog") && toStage());
  addEventListener("mousedown", (event) => {
    if ((event.target as Element).closest("dialog, input, select, label, a")) return;
    event.preventDefault();
    toStage();
  });
  // The second click of a double click, or a held Enter, would land on a button that nobody has read yet.
  const ignoreRepeat = (event: Event) => {
    if (!(event.target as Element).closest(NO_REPEAT_BUTTONS)) return;
    event.preventDefault();
    event.stopPropagation();
  };
  addEventListener("click", (event) => event.detail > 1 && ignoreRepeat(event), true);
  addEventListener("keydown", (event) => event.repeat && event.key === "Enter" && ignoreRepeat(event), true);
  guardLeaving(() => editor.lifecycle.unfinished);
  if (!editor.dialog.value) toStage();
}

export function Page({ editor }: { editor: Editor }) {
  useLayoutEffect(() => listen(editor), []);
  return (
    <div class="editor">
      <Header editor={editor} />
      <main>
        <Stage editor={editor}>
          <Crops editor={editor} />
        </Stage>
        <div>
          <SharedFrames work={editor.work} />
          <Toolbar editor={editor} />
        </div>
        <Timeline editor={editor} />
      </main>
      <aside>
        <Remarks editor={editor} />
        <CommentPanel editor={editor} />
        <GuidePanel editor={editor} />
        <Inspector editor={editor} />
      </aside>
      <Dialogs editor={editor} />
    </div>
  );
}
