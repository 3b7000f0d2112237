import { OBJECTS } from "../commands/shortcuts";
import { relabel } from "../commands/tracks";
import type { Editor } from "../editor";
import type { Filter } from "../model/trackList";

/** Narrows the timeline's rows, and deletes or relabels the marked ones. */
export function FilterBar({ editor }: { editor: Editor }) {
  const { work } = editor;
  const { list } = work;
  const filter = list.filter.value;
  if (!filter) return null;
  const change = (part: Filter) => (list.filter.value = { ...filter, ...part });
  const [listed, marked] = [list.listed.value, list.marked.value];
  const disabled = !marked.length || work.readOnly.value;
  const labels = work.job.labels.map(({ id, name }) => <option value={id}>{name}</option>);
  const pickLabel = (field: HTMLSelectElement) => {
    const label = work.label({ label: field.value });
    field.value = "";
    relabel(work, marked, label);
  };
  return (
    <div class="filter-bar" role="group" aria-label="Filter">
      <select aria-label="Only this label" onChange={(event) => change({ label: event.currentTarget.value })}>
        <option value="">Any label</option>
        {labels}
      </select>
      <label>
        Under
        <input
          type="number"
          min={1}
          aria-label="Shorter than, in frames"
          onInput={(event) => change({ shorterThan: event.currentTarget.valueAsNumber })}
        />
        frames
      </label>
      <label>
        Confidence under
        <input
          type="number"
          min={0}
          max={100}
          step={5}
          onInput={(event) => change({ confidenceUnder: event.currentTarget.valueAsNumber / 100 })}
        />
        %
      </label>
      <button
        title={`${OBJECTS.markAll.keys[0]}. Ctrl+click marks one row, and Shift+click several.`}
        disabled={!listed.length}
        onClick={() => editor.run(OBJECTS.markAll)}
      >
        {marked.length && marked.length === listed.length ? "Mark none" : `Mark all ${listed.length}`}
      </button>
      <span class="muted">{marked.length} marked</span>
      <select
        aria-label="Change the label of the marked objects"
        disabled={disabled}
        onChange={(event) => pickLabel(event.currentTarget)}
      >
        <option value="">Change to…</option>
        {labels}
      </select>
      <button class="danger" disabled={disabled} onClick={() => editor.run(OBJECTS.remove)}>
        Delete
      </button>
    </div>
  );
}
