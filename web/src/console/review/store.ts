import { batch, computed, type Signal, signal } from "@preact/signals";
import { body, errorMessage } from "../../api/client";
import { View } from "../../editor/stage/view";
import { inVideo } from "../params";
import { refetch } from "../queries";
import { api } from "../session";
import { ClipCache } from "./clips";
import { shareNoSegment } from "./outline";
import { VideoPlayer } from "./videoPlayer";
import { Queue } from "./queue";
import type { Doubt, Link, Outline, Project, ShownTrack, Track, Video } from "./types";

const REPLAY_SECONDS = 1.5; // before and after a doubt's frame

/** The review page's state, and the actions that change it. */
export class ReviewStore {
  readonly outline: Signal<Outline>;
  readonly view: View;
  readonly videoPlayer: VideoPlayer;
  readonly queue: Queue;
  readonly links = signal<Link[]>([]);
  readonly selected = signal<number | null>(null);
  /** The first track of a join, while the second is being picked. */
  readonly joining = signal<Track | null>(null);
  /** Two tracks that were picked for a join, but share a segment. */
  readonly overlapping = signal<[Track, Track] | null>(null);
  /** One submission's own boxes, drawn over the stitched ones. */
  readonly compared = signal<{ id: string; first: number; tracks: ShownTrack[] } | null>(null);
  /** By segment number, who got each segment that was sent back from this page. */
  readonly sentTo = new Map<number, "worker" | "pool">();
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

  pick(track: Track | undefined): void {
    const first = this.joining.peek();
    if (!first) this.selected.value = track?.id ?? null;
    else if (track && track.id !== first.id) {
      this.joining.value = null;
      if (shareNoSegment(first, track)) void this.runExclusive(() => this.join(first.id, track.id));
      else this.overlapping.value = [first, track];
    }
  }

  async join(track: number, other: number, segment?: number): Promise<void> {
    const request = { ...inVideo(this.video.id), body: { track, other, segment } };
    await this.link(body(api.POST("/api/videos/{video_id}/joins", request)));
  }

  async split(track: number, segment: number): Promise<void> {
    const request = { ...inVideo(this.video.id), body: { track, segment } };
    await this.link(body(api.POST("/api/videos/{video_id}/splits", request)));
  }

  async undo(link_id: string): Promise<void> {
    await api.DELETE("/api/links/{link_id}", { params: { path: { link_id } } });
    await this.refresh();
  }

  show(doubt: Doubt | undefined): void {
    batch(() => {
      this.queue.chosen.value = doubt?.id ?? null;
      this.joining.value = null;
      if (doubt) this.selected.value = doubt.track;
    });
    if (doubt) this.videoPlayer.seek(doubt.frame);
  }

  replay({ frame }: Doubt): void {
    const reach = Math.round(REPLAY_SECONDS * this.video.rate);
    this.videoPlayer.play(frame + reach, frame - reach);
  }

  /**
   * Joins or splits as `action` says, or for null dismisses or restores the doubt. Then shows the next one.
   */
  resolveDoubt(doubt: Doubt, action: Doubt["action"]): Promise<void> {
    return this.runExclusive(async () => {
      const index = this.queue.doubts.peek().findIndex(({ id }) => id === doubt.id);
      if (action === "join") await this.join(doubt.track, doubt.other!, doubt.segment + 1);
      else if (action === "split") await this.split(doubt.track, doubt.segment + 1);
      else await this.queue.toggle(doubt);
      const left = this.queue.doubts.peek();
      this.show(left[index] ?? left.at(-1));
    });
  }

  /** Awaits a join or split, refreshes, and selects the later track unless another was picked meanwhile. */
  private async link(made: Promise<Link>): Promise<void> {
    const picked = this.selected.peek();
    const { later_track } = await made;
    await this.refresh();
    if (this.selected.peek() === picked) this.selected.value = later_track;
  }
}
