import { useEffect } from "preact/hooks";
import { body } from "../../api/client";
import { formatDateTime } from "../../ui/format";
import { DialogButton } from "../forms";
import { Problem } from "../Loaded";
import { inSegment } from "../params";
import { useApiQuery } from "../queries";
import { api } from "../session";
import type { ReviewStore } from "./store";
import type { ShownTrack, Version } from "./types";

/** One segment's actions (correct, send back) and its submitted versions. `number` counts from 0. */
export function Segment({ store, number }: { store: ReviewStore; number: number }) {
  const { ids, finished, gold, excluded, partial, first_frames } = store.outline.value;
  const [id, first] = [ids[number]!, first_frames[number]!];
  const versions = useApiQuery("/api/segments/{segment_id}/versions", inSegment(id));
  const isGold = gold.includes(number);
  const isExcluded = excluded.includes(number);
  const isPartial = partial.includes(number);
  const holdsWork = versions.data?.some((version) => version.current) ?? finished[number];
  const isCompared = (version: Version) => store.compared.value?.id === version.id;
  useEffect(() => () => void (store.compared.value?.first === first && (store.compared.value = null)), []);

  async function compare(version: Version) {
    if (isCompared(version)) return void (store.compared.value = null);
    store.compared.value = { id: version.id, first, tracks: [] };
    const params = { path: { version_id: version.id } };
    const { tracks } = await body(api.GET("/api/versions/{version_id}", { params }));
    if (isCompared(version)) store.compared.value = { id: version.id, first, tracks: tracks as ShownTrack[] };
  }

  async function sendBack(field: (name: string) => string) {
    const request = { ...inSegment(id), body: { note: field("note"), to_pool: !!field("to_pool") } };
    const { to } = await body(api.POST("/api/segments/{segment_id}/send-back", request));
    store.sentTo.set(number, to);
    await store.refresh(true);
  }

  /**
   * Adds the current frame to the editor's link when it is clicked, which saves a render on every frame. The
   * link opens a new tab, so that the queue keeps its position.
   */
  function setLinkFrame(link: HTMLAnchorElement) {
    store.videoPlayer.pause();
    link.hash = `segment=${id}&frame=${store.videoPlayer.frame.peek() - first}`;
  }

  const sentTo = !finished[number] && store.sentTo.get(number);
  return (
    <section aria-label={`Segment ${number + 1}`}>
      <div class="line">
        <h2>
          Segment {number + 1} {isGold && <small class="working">gold</small>}
        </h2>
        <a
          class="button"
          href={`/work#segment=${id}`}
          target="_blank"
          onClick={(event) => setLinkFrame(event.currentTarget)}
        >
          {isPartial ? "Finish" : holdsWork ? "Correct" : "Annotate"}
        </a>
        {(finished[number] || isPartial) && !isGold && (
          <DialogButton
            button="Send back"
            title={`Send segment ${number + 1} back?`}
            action="Send back"
            onSubmit={sendBack}
          >
            <p class="muted">
              Its tracks leave the result until it is done again. A worker who came by invitation gets them
              back with your note{store.project.paid && ", and is paid for the objects that they add"}.
              Otherwise someone else starts afresh, and the note stays here.
            </p>
            <label>
              What is wrong?
              <textarea name="note" required maxLength={2000} rows={4} />
            </label>
            <label class="line">
              <input type="checkbox" name="to_pool" /> Give it to someone else in any case
            </label>
          </DialogButton>
        )}
      </div>
      {sentTo && (
        <small class="working">
          {sentTo === "worker" ? "It is back with its worker." : "It is back in the pool."}
        </small>
      )}
      <Problem text={versions.failureReason?.message} />
      {versions.data?.map((version) => (
        <label
          key={version.id}
          class="line version"
          title={`Draw this version, of ${formatDateTime(version.created_at)}`}
        >
          <input
            type="checkbox"
            checked={isCompared(version)}
            onChange={() => compare(version).catch(store.fail)}
          />
          <span>
            {version.by ?? "A worker"}’s version{" "}
            <span class="muted">
              {version.current
                ? isExcluded
                  ? "· excluded"
                  : "· counts"
                : version.note
                  ? `· sent back: ${version.note}`
                  : ""}
            </span>
          </span>
        </label>
      ))}
    </section>
  );
}
