import { useEffect, useRef } from "preact/hooks";
import { QUESTIONS, type ReviewStore } from "./store";
import { PAGE } from "./queue";
import type { Doubt } from "./types";

const KINDS: Record<Doubt["kind"], string> = {
  weak_join: "Uncertain join",
  loose_end: "Loose end",
  low_confidence: "Low confidence",
  disagreement: "Neighbours disagree",
  jump: "Jump",
  swap: "Swap",
  duplicate: "Duplicate",
  broken_track: "Broken track",
  false_track: "False track",
};

export function Doubts({ store }: { store: ReviewStore }) {
  const { queue } = store;
  const [total, first, dismissed] = [queue.total.value, queue.first.value, queue.dismissed.value];
  const loadPage = (page: Parameters<typeof queue.load>[0]) => queue.load(page).catch(store.fail);
  const empty = dismissed
    ? "Nothing has been dismissed."
    : store.outline.value.finished.includes(true)
      ? "Nothing is in doubt. Play the video to look for what nobody boxed."
      : "No segment is finished yet. Doubts appear here as work comes in.";
  return (
    <>
      <ul class="items" aria-label="Queue">
        {queue.doubts.value.map((doubt) => (
          <Item key={doubt.id} store={store} doubt={doubt} chosen={doubt.id === queue.chosen.value} />
        ))}
        {total === 0 && <li class="muted none">{empty}</li>}
      </ul>
      <footer class="line">
        <label class="line">
          <input
            type="checkbox"
            checked={dismissed}
            onChange={() => loadPage({ dismissed: !dismissed, first: 0 })}
          />
          Dismissed
        </label>
        {store.answered.value.length > 0 && (
          <button class="quiet" title="Ctrl+Z" aria-busy={store.busy} onClick={() => store.undoAnswer()}>
            Undo answer
          </button>
        )}
        {total !== null && total > PAGE && (
          <>
            <button class="quiet" disabled={!first} onClick={() => loadPage({ first: first - PAGE })}>
              Back
            </button>
            <button
              class="quiet"
              disabled={first + PAGE >= total}
              onClick={() => loadPage({ first: first + PAGE })}
            >
              More
            </button>
          </>
        )}
      </footer>
    </>
  );
}

function Item({ store, doubt, chosen }: { store: ReviewStore; doubt: Doubt; chosen: boolean }) {
  const asks = doubt.question && QUESTIONS[doubt.question.kind];
  const item = useRef<HTMLLIElement>(null);
  useEffect(() => void (chosen && item.current!.scrollIntoView({ block: "nearest" })), [chosen]);
  return (
    <li ref={item} aria-current={chosen || undefined}>
      <button class="quiet item" onClick={() => store.show(doubt)}>
        <small class="muted">
          {KINDS[doubt.kind]} · frame {doubt.frame}
        </small>
        {doubt.text}
      </button>
      {chosen && (
        <div class="choices">
          {asks && <b>{store.title(doubt)}</b>}
          {asks &&
            [true, false].map((yes) => (
              <button aria-busy={store.busy} onClick={() => store.answer(doubt, yes)}>
                {(yes ? "Yes" : "No") + (yes === asks.mendsOn ? `, ${asks.mend}` : "")}{" "}
                <kbd>{yes ? "Y" : "N"}</kbd>
              </button>
            ))}
          <button aria-busy={store.busy} onClick={() => store.answer(doubt)}>
            {store.queue.dismissed.value ? "Restore" : "Dismiss"} <kbd>X</kbd>
          </button>
          <button class="quiet" onClick={() => store.replay(doubt)}>
            Play <kbd>P</kbd>
          </button>
        </div>
      )}
    </li>
  );
}
