import { useComputed, useSignalEffect } from "@preact/signals";
import { useLayoutEffect, useRef } from "preact/hooks";
import { pluralize } from "../../ui/format";
import { OBJECTS } from "../commands/shortcuts";
import type { Editor } from "../editor";
import { clamp } from "../model/boxes";
import { placedKeys } from "../model/spans";
import { CommandButton } from "../panels/buttons";
import { stepBy } from "../video/playhead";
import { FilterBar } from "./FilterBar";
import { percent } from "./lanes";
import { Resizer } from "./Resizer";
import { Row } from "./Row";
import "./timeline.css";

const SNAP = 6; // CSS pixels within which a click lands on a key frame
const MAX_TICKS = 12;
const LAST_TICK = 0.96; // of the ruler: a number beyond this would be cut off
const SLIDER_KEYS: Record<string, number> = { ArrowLeft: -1, ArrowRight: 1, PageDown: -10, PageUp: 10 };

function ticks(frames: number): number[] {
  const spacings = [1, 2, 5, 10, 25, 50, 100, 250, 500, 1000];
  const spacing = spacings.find((step) => frames / step <= MAX_TICKS) ?? Math.ceil(frames / MAX_TICKS);
  return Array.from({ length: Math.ceil((LAST_TICK * frames) / spacing) }, (_, i) => i * spacing);
}

function Rows({ editor }: { editor: Editor }) {
  const { work } = editor;
  const order = useComputed(() => work.list.listed.value.map(({ id }) => id).join()).value;
  const selected = useComputed(() => work.selected.value?.id).value;
  const list = useRef<HTMLUListElement>(null);
  // The selected row is kept in view: when the rows change, and when it or the list changes its height.
  useLayoutEffect(() => {
    const row = selected && list.current!.querySelector(`[data-track="${CSS.escape(selected)}"]`);
    if (!row) return;
    const observer = new ResizeObserver(() => row.scrollIntoView({ block: "nearest" }));
    for (const element of [row, list.current!]) observer.observe(element);
    return () => observer.disconnect();
  }, [selected, order]);
  return (
    <ul ref={list} aria-label="Objects">
      {order ? order.split(",").map((id) => <Row key={id} editor={editor} id={id} />) : null}
    </ul>
  );
}

function Count({ editor }: { editor: Editor }) {
  const { work } = editor;
  const text = useComputed(() => {
    const [listed, all] = [work.list.listed.value.length, work.tracks.value.length];
    return (listed < all ? `${listed} of ` : "") + pluralize(all, "object");
  });
  const open = useComputed(() => !!work.list.filter.value).value;
  return (
    <div class="heading count">
      <span class="muted">{text}</span>
      <CommandButton editor={editor} command={OBJECTS.filter} icon="filter" pressed={open} />
    </div>
  );
}

/** The frames that the tool "range" would clear. */
function Range({ editor: { work } }: { editor: Editor }) {
  if (work.tool.value !== "range") return null;
  const [first, length] = [Math.min(work.rangeStart, work.frame), Math.abs(work.frame - work.rangeStart) + 1];
  const { frames } = work.job;
  return <div class="range" style={{ left: percent(first, frames), width: percent(length, frames) }} />;
}

export function Timeline({ editor }: { editor: Editor }) {
  const { work, guide } = editor;
  const { frames } = work.job;
  const height = work.timelineHeight.value;
  const ruler = useRef<HTMLDivElement>(null);
  const playhead = useRef<HTMLDivElement>(null);
  useSignalEffect(() => {
    playhead.current!.style.transform = `translateX(${(100 * (work.frame + 0.5)) / frames}%)`;
    ruler.current!.ariaValueNow = String(work.frame);
  });

  function frameAt({ clientX }: PointerEvent, keys: { frame: number }[] = []): number {
    const { left, width } = ruler.current!.getBoundingClientRect();
    const exact = ((clientX - left) / width) * frames - 0.5;
    const off = (frame: number) => Math.abs(frame - exact);
    const [nearest] = keys.map((key) => key.frame).sort((a, b) => off(a) - off(b));
    if (nearest !== undefined && (off(nearest) * width) / frames <= SNAP) return nearest;
    return clamp(Math.round(exact), 0, work.lastFrame);
  }

  function press(event: PointerEvent & { currentTarget: HTMLElement }) {
    const target = event.target as Element;
    if (event.button || !target.closest(".lane, .ruler")) return;
    const track = work.track(target.closest<HTMLElement>("[data-track]")?.dataset.track ?? null);
    if (track && !work.tool.value) guide.select(track);
    const marks =
      track && [placedKeys(track, frames), track.occluded, ...Object.values(track.attributes)].flat();
    event.currentTarget.setPointerCapture(event.pointerId);
    work.playhead.seek(frameAt(event, marks));
  }

  return (
    <section
      class="timeline"
      aria-label="Timeline"
      style={{ "--height": height ? `${height}px` : undefined }}
      onPointerDown={press}
      onPointerMove={(event) => {
        if (event.currentTarget.hasPointerCapture(event.pointerId)) work.playhead.seek(frameAt(event));
      }}
    >
      <Resizer work={work} />
      <FilterBar editor={editor} />
      <Count editor={editor} />
      <div
        ref={ruler}
        class="ruler"
        role="slider"
        tabIndex={0}
        aria-label="Playhead"
        aria-valuemin={0}
        aria-valuemax={work.lastFrame}
        onKeyDown={(event) => {
          const by = SLIDER_KEYS[event.key];
          if (!by) return;
          event.stopPropagation();
          stepBy(work.playhead, by);
        }}
      >
        {ticks(frames).map((frame) => (
          <span style={{ left: percent(frame + 0.5, frames) }}>{frame}</span>
        ))}
      </div>
      <Rows editor={editor} />
      <div class="timeline-overlay">
        {work.shared.value.map(({ first, last }) => (
          <div
            class="shared"
            style={{ left: percent(first, frames), width: percent(last + 1 - first, frames) }}
          />
        ))}
        <Range editor={editor} />
        <div ref={playhead} class="playhead" />
      </div>
    </section>
  );
}
