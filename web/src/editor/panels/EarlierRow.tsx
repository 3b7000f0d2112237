import { useEffect } from "preact/hooks";
import { OBJECTS } from "../commands/shortcuts";
import { linkTo } from "../commands/tracks";
import type { Editor } from "../editor";
import { sameLink } from "../model/equality";
import type { Track } from "../model/types";
import { IconButton } from "./buttons";

/** Shows or sets the track's link to an earlier segment. Only the team can look through earlier segments. */
export function EarlierRow({ editor, track }: { editor: Editor; track: Track }) {
  const { work } = editor;
  const { continues } = track;
  const disabled = !work.editable(track);
  const list = work.job.place?.number ? editor.earlier(track.label) : undefined;
  useEffect(() => void (continues && !list?.objects.peek().length && list?.refresh()), [list, !continues]);
  if (!continues) {
    if (!list) return null;
    return (
      <button class="earlier" disabled={disabled} onClick={() => editor.run(OBJECTS.earlier)}>
        Seen in an earlier segment… <kbd>{OBJECTS.earlier.keys[0]}</kbd>
      </button>
    );
  }
  const object = list?.objects.value.find((one) => sameLink(one.continues, continues));
  return (
    <div class="flag" role="group" aria-label="Earlier object">
      <span class="name">
        {object
          ? `Continues id ${object.id} of segment ${object.segment + 1}`
          : "Continues an earlier object"}
      </span>
      <IconButton
        icon="unlink"
        name="Remove the link to the earlier object"
        disabled={disabled}
        onClick={() => linkTo(work, track, undefined)}
      />
    </div>
  );
}
