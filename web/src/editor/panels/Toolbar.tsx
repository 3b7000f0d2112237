import { useComputed } from "@preact/signals";
import { OBJECTS, VIDEO, VIEW } from "../commands/shortcuts";
import type { Editor } from "../editor";
import { CommandButton } from "./buttons";
import { FrameField, SpeedField } from "./fields";

function Counter({ editor: { work } }: { editor: Editor }) {
  const first = work.job.place?.first_frame;
  return (
    <label class="counter">
      <FrameField playhead={work.playhead} />
      <span class="muted">/ {work.lastFrame}</span>
      <span class="muted">{useComputed(() => (first ? `· ${first + work.frame} in the video` : ""))}</span>
    </label>
  );
}

export function Toolbar({ editor }: { editor: Editor }) {
  const { work, player } = editor;
  const readOnly = work.readOnly.value;
  const { done, undone } = work.history;
  return (
    <div class="transport" role="toolbar" aria-label="Playback and tools">
      <CommandButton editor={editor} command={VIDEO.previousKey} icon="previousKey" />
      <CommandButton editor={editor} command={VIDEO.previous} icon="previous" />
      <CommandButton editor={editor} command={VIDEO.play} icon={player.playing.value ? "pause" : "play"} />
      <CommandButton editor={editor} command={VIDEO.next} icon="next" />
      <CommandButton editor={editor} command={VIDEO.nextKey} icon="nextKey" />
      <SpeedField speed={player.speed} />
      <Counter editor={editor} />
      <CommandButton
        editor={editor}
        command={OBJECTS.draw}
        icon="draw"
        pressed={work.tool.value === "draw"}
        disabled={readOnly}
      />
      <CommandButton
        editor={editor}
        command={OBJECTS.undo}
        icon="undo"
        disabled={readOnly || !done.value.length}
      />
      <CommandButton
        editor={editor}
        command={OBJECTS.redo}
        icon="redo"
        disabled={readOnly || !undone.value.length}
      />
      <hr />
      <CommandButton editor={editor} command={VIEW.dim} icon="dim" pressed={work.dimOthers.value} />
      <CommandButton editor={editor} command={VIEW.zoomOut} icon="zoomOut" />
      <CommandButton editor={editor} command={VIEW.zoomIn} icon="zoomIn" />
      <CommandButton editor={editor} command={VIEW.fit} icon="fit" />
    </div>
  );
}
