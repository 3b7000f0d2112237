import { useComputed } from "@preact/signals";
import { useLayoutEffect, useRef } from "preact/hooks";
import { goTo } from "../commands/navigation";
import { joinWith, toggleListed } from "../commands/tracks";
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
  const row = useRef<HTMLLIElement>(null);
  useLayoutEffect(() => void (selected && row.current?.scrollIntoView({ block: "nearest" })), [selected]);

  const track = own.value;
  if (!track || !displayPath) return null;
  const name = work.name(track);
  const { frames } = work.job;
  const flags = selected ? flagsOf(track, work.label(track)).slice(1) : [];
  return (
    <li
      ref={row}
      class={selected ? "selected" : undefined}
      style={{ "--colour": work.trackNumbers.colour(id) }}
      data-track={id}
      data-path={path}
    >
      <div class="heading">
        <button
          class="quiet name"
          aria-pressed={selected}
          title={name}
          onClick={() => (work.tool.value === "join" ? joinWith(work, track) : goTo(work, guide, track))}
        >
          <i class="swatch" />
          <span>{name}</span>
        </button>
        {uncounted && (
          <small title="It is too small, or lies in an ignore region, so it is neither paid nor exported.">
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
