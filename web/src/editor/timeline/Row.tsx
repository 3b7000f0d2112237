import { useComputed } from "@preact/signals";
import { goTo } from "../commands/navigation";
import { pickSecond, toggleListed } from "../commands/tracks";
import type { Editor } from "../editor";
import { flagsOf } from "../model/flags";
import { IconButton } from "../panels/buttons";
import { FlagLane, TrackLane } from "./lanes";

/** One object's row. It renders only when its own data changes, since a job can have hundreds. */
export function Row({ editor, id }: { editor: Editor; id: string }) {
  const { work, guide, saver } = editor;
  const own = useComputed(() => work.track(id));
  const displayPath = useComputed(() => own.value && work.paths.displayPath(own.value)).value;
  const path = useComputed(() => {
    const current = own.value && work.paths.current(own.value);
    return current ? (current.complete ? "complete" : "partial") : "awaited";
  }).value;
  const selected = useComputed(() => work.selected.value?.id === id).value;
  const locked = useComputed(() => work.locked.value.includes(id)).value;
  const hidden = useComputed(() => work.hidden.value.includes(id)).value;
  const uncounted = useComputed(() => saver.saved.value.uncounted.includes(id)).value;
  const markable = useComputed(() => !!work.list.filter.value).value;
  const marked = useComputed(() => work.list.isMarked(id)).value;

  const track = own.value;
  if (!track || !displayPath) return null;
  const name = work.name(track);
  const { frames } = work.job;
  const flags = selected ? flagsOf(track, work.label(track)).slice(1) : [];
  const pick = ({ ctrlKey, metaKey, shiftKey }: MouseEvent) => {
    if (work.picksObject) pickSecond(work, track);
    else if (shiftKey) work.list.markThrough(track);
    else if (ctrlKey || metaKey) work.list.toggle(track);
    else goTo(work, guide, track);
  };
  return (
    <li
      class={selected ? "selected" : undefined}
      style={{ "--colour": work.trackNumbers.colour(id) }}
      data-track={id}
      data-path={path}
    >
      <div class="heading">
        {markable && (
          <input
            type="checkbox"
            aria-label={`Mark ${name}`}
            checked={marked}
            onClick={(event) =>
              event.shiftKey && !marked ? work.list.markThrough(track) : work.list.toggle(track)
            }
          />
        )}
        <button class="quiet name" aria-pressed={selected} title={name} onClick={pick}>
          <i class="swatch" />
          <span>{name}</span>
        </button>
        {uncounted && (
          <small title="It is too small, or lies in an ignore region, so it does not count and is not exported.">
            not counted
          </small>
        )}
        <IconButton
          icon={locked ? "locked" : "unlocked"}
          name={`Lock ${name}`}
          pressed={locked}
          onClick={() => toggleListed(work, "locked", track)}
        />
        <IconButton
          icon={hidden ? "hidden" : "shown"}
          name={`Hide ${name}`}
          pressed={hidden}
          onClick={() => toggleListed(work, "hidden", track)}
        />
      </div>
      <TrackLane track={track} displayPath={displayPath} frames={frames} />
      {flags.map((flag) => (
        <>
          <span class="flag-name muted">{flag.name}</span>
          <FlagLane flag={flag} frames={frames} />
        </>
      ))}
    </li>
  );
}
