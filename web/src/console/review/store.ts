import { batch, computed, type Signal, signal } from "@preact/signals";
import { body, errorMessage } from "../../api/client";
import { View } from "../../editor/stage/view";
import type { Picture } from "../../ui/CropView";
import { inVideo } from "../params";
import { refetch } from "../queries";
import { api } from "../session";
import { ClipCache } from "./clips";
import { CHANGED, mend } from "./mending";
import { segmentAt, shareNoSegment } from "./outline";
import { VideoPlayer } from "./videoPlayer";
import { Queue } from "./queue";
import type { Comment, Doubt, Link, Outline, Project, ShownTrack, Track, Video } from "./types";

const REPLAY_SECONDS = 1.5; // before and after a doubt's frame

/** Each question in words, the answer that says that the tracks are wrong, and what is then done. */
export const QUESTIONS = {
  join: { title: () => "Is this the same object?", mendsOn: true, mend: "join them" },
  split: { title: () => "Is this the same object?", mendsOn: false, mend: "split it" },
  swap: { title: () => "Have the two boxes swapped objects?", mendsOn: true, mend: "swap back" },
  real: { title: (label: string) => `Is there a ${label} in this box?`, mendsOn: false, mend: "delete it" },
};

type Undo = () => Promise<unknown>;

/** The review page's state, and the actions that change it. */
export class ReviewStore {
  readonly outline: Signal<Outline>;
  readonly view: View;
  readonly videoPlayer: VideoPlayer;
  readonly queue: Queue;
  readonly links = signal<Link[]>([]);
  readonly comments = signal<Comment[]>([]);
  readonly selected = signal<number | null>(null);
  /** The first track of a join, while the second is being picked. */
  readonly joining = signal<Track | null>(null);
  /** Two tracks that were picked for a join, but share a segment. */
  readonly overlapping = signal<[Track, Track] | null>(null);
  /** One submission's own boxes, drawn over the stitched ones. */
  readonly compared = signal<{ id: string; first: number; tracks: ShownTrack[] } | null>(null);
  /** By segment number, who got each segment that was sent back from this page. */
  readonly sentTo = new Map<number, "worker" | "pool">();
  readonly showsPictures = signal(true);
  /** The answers that were given on this page, each with what takes it back. */
  readonly answered = signal<{ doubt: Doubt; undo: Undo }[]>([]);
  readonly problem = signal("");
  readonly busy = signal(false);
  readonly tracks = computed(() => this.videoPlayer.clip.value?.stitched.value.tracks ?? []);
  readonly track = computed(() => this.tracks.value.find(({ id }) => id === this.selected.value));
  private clips: ClipCache;

  constructor(
    readonly video: Video,
    readonly project: Project,
    outline: Outline,
  ) {
    this.outline = signal(outline);
    this.view = new View(video);
    this.clips = new ClipCache(this.outline, video.rate);
    this.videoPlayer = new VideoPlayer(this.outline, this.clips, this.fail);
    this.queue = new Queue(video.id);
  }

  readonly fail = (error: unknown) => void (this.problem.value = errorMessage(error));

  name({ id, label }: ShownTrack): string {
    return `${this.project.labels.find((each) => each.id === label)?.name ?? label} ${id}`;
  }

  /**
   * Fetches tracks, doubts and links again. Pass `withOutline` if segments may have been finished or sent
   * back.
   */
  async refresh(withOutline = false): Promise<void> {
    const { id } = this.video;
    await this.clips.refresh();
    await Promise.all([
      this.queue.load(),
      this.loadComments(),
      body(api.GET("/api/videos/{video_id}/links", inVideo(id))).then((links) => (this.links.value = links)),
      withOutline &&
        body(api.GET("/api/videos/{video_id}/outline", inVideo(id))).then(
          (all) => (this.outline.value = all),
        ),
    ]);
    if (withOutline) refetch("/api/segments/{segment_id}/versions");
  }

  /**
   * Runs `change` unless another is running, and shows its error. A change can renumber the tracks, so two
   * must not overlap.
   */
  async runExclusive(change: () => Promise<unknown>): Promise<void> {
    if (this.busy.peek()) return;
    this.busy.value = true;
    this.problem.value = "";
    await change().catch(this.fail);
    this.busy.value = false;
  }

  async loadComments(): Promise<void> {
    const params = { query: { video_id: this.video.id } };
    this.comments.value = (await body(api.GET("/api/comments", { params }))) as Comment[];
  }

  pick(track: Track | undefined): void {
    const first = this.joining.peek();
    if (!first) this.selected.value = track?.id ?? null;
    else if (track && track.id !== first.id) {
      this.joining.value = null;
      if (shareNoSegment(first, track)) void this.runExclusive(() => this.join(first.id, track.id));
      else this.overlapping.value = [first, track];
    }
  }

  join(track: number, other: number, segment?: number): Promise<Link> {
    const request = { ...inVideo(this.video.id), body: { track, other, segment } };
    return this.link(body(api.POST("/api/videos/{video_id}/joins", request)));
  }

  split(track: number, segment: number): Promise<Link> {
    const request = { ...inVideo(this.video.id), body: { track, segment } };
    return this.link(body(api.POST("/api/videos/{video_id}/splits", request)));
  }

  async undo(link_id: string): Promise<void> {
    await api.DELETE("/api/links/{link_id}", { params: { path: { link_id } } });
    await this.refresh();
  }

  show(doubt: Doubt | undefined): void {
    batch(() => {
      this.queue.chosen.value = doubt?.id ?? null;
      this.joining.value = null;
      this.showsPictures.value = true;
      if (doubt) this.selected.value = doubt.track;
    });
    if (doubt) this.videoPlayer.seek(doubt.frame);
  }

  replay({ frame }: Doubt): void {
    const reach = Math.round(REPLAY_SECONDS * this.video.rate);
    this.videoPlayer.play(frame + reach, frame - reach);
  }

  /** The doubt's question in words. */
  title({ question, track }: Doubt): string {
    const label = this.tracks.value.find(({ id }) => id === track)?.label;
    const name = this.project.labels.find(({ id }) => id === label)?.name ?? "real object";
    return QUESTIONS[question!.kind].title(name);
  }

  /** Whether the playhead is within the seconds that `replay` shows. */
  isNear({ frame }: Doubt): boolean {
    return Math.abs(this.videoPlayer.frame.peek() - frame) <= Math.round(REPLAY_SECONDS * this.video.rate);
  }

  /** A whole frame, which must lie in the segment that is shown or in a neighbour. */
  async picture(frame: number): Promise<Picture> {
    const { player, first } = await this.clips.get(segmentAt(this.outline.peek(), frame));
    const image = await new Promise<ImageBitmap>((resolve) =>
      player.frameCache.withFrame(frame - first, (pixels) => resolve(createImageBitmap(pixels))),
    );
    return { image, area: [0, 0, this.video.width, this.video.height] };
  }

  /**
   * Answers the doubt's question, and shows the next doubt. An answer that finds nothing wrong dismisses it.
   * No answer does too, or in the list of dismissed ones restores it.
   */
  answer(doubt: Doubt, yes?: boolean): Promise<void> {
    return this.runExclusive(async () => {
      const { queue } = this;
      const index = queue.doubts.peek().findIndex(({ id }) => id === doubt.id);
      const mends = doubt.question && QUESTIONS[doubt.question.kind].mendsOn === yes;
      const wasDismissed = queue.dismissed.peek();
      if (!mends) await queue.setDismissed(doubt, yes !== undefined || !wasDismissed);
      const undo = mends ? await this.mend(doubt) : () => queue.setDismissed(doubt, wasDismissed);
      this.answered.value = undo ? [...this.answered.peek(), { doubt, undo }] : [];
      const left = queue.doubts.peek();
      this.show(left[index] ?? left.at(-1));
    });
  }

  undoAnswer(): Promise<void> {
    return this.runExclusive(async () => {
      const last = this.answered.peek().at(-1);
      if (!last) return;
      await last.undo();
      this.answered.value = this.answered.peek().slice(0, -1);
      this.show(this.queue.doubts.peek().find(({ id }) => id === last.doubt.id));
    });
  }

  /** At a border with a link, and inside a segment with a correction. */
  private async mend(doubt: Doubt): Promise<Undo | undefined> {
    const { action, track, other, segment } = doubt;
    if (action) {
      const link = await (action === "join"
        ? this.join(track, other!, segment + 1)
        : this.split(track, segment + 1));
      return () => this.undo(link.id);
    }
    const refresh = async () => {
      await this.clips.waitForStitcher(segment);
      await this.refresh(true);
    };
    // Someone else may have mended it, and a second swap would undo theirs.
    await this.clips.waitForStitcher(segment);
    await this.queue.load();
    if (!this.queue.doubts.peek().some(({ id }) => id === doubt.id)) throw new Error(CHANGED);
    const version_id = await mend(doubt);
    await refresh();
    if (!version_id) return undefined;
    return () =>
      api.POST("/api/versions/{version_id}/take-back", { params: { path: { version_id } } }).then(refresh);
  }

  /** Awaits a join or split, refreshes, and selects the later track unless another was picked meanwhile. */
  private async link(made: Promise<Link>): Promise<Link> {
    const picked = this.selected.peek();
    const link = await made;
    await this.refresh();
    if (this.selected.peek() === picked) this.selected.value = link.later_track;
    return link;
  }
}
