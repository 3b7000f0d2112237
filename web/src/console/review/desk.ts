import { batch, computed, type Signal, signal } from "@preact/signals";
import { body, messageOf } from "../../api/client";
import { View } from "../../editor/stage/view";
import { inVideo } from "../params";
import { refetch } from "../queries";
import { api } from "../session";
import { Clips } from "./clips";
import { apart } from "./outline";
import { Projector } from "./projector";
import { Queue } from "./queue";
import type { Doubt, Link, Outline, Project, ShownTrack, Track, Video } from "./types";

const REPLAY_SECONDS = 1.5; // to either side

/** All that the review page holds, and what a reviewer can do to it. */
export class Desk {
  readonly outline: Signal<Outline>;
  readonly view: View;
  readonly projector: Projector;
  readonly queue: Queue;
  readonly links = signal<Link[]>([]);
  readonly selected = signal<number | null>(null);
  /** The track that waits for its other part to be picked. */
  readonly joining = signal<Track | null>(null);
  /** Two that were picked to be joined, but share a segment. */
  readonly entangled = signal<[Track, Track] | null>(null);
  /** One submission's own boxes, drawn over the stitched ones. */
  readonly compared = signal<{ id: string; first: number; tracks: ShownTrack[] } | null>(null);
  /** Where the segments that were sent back from this page went. */
  readonly sentTo = new Map<number, "worker" | "pool">();
  readonly problem = signal("");
  readonly busy = signal(false);
  readonly tracks = computed(() => this.projector.clip.value?.stitched.value.tracks ?? []);
  readonly track = computed(() => this.tracks.value.find(({ id }) => id === this.selected.value));
  private clips: Clips;

  constructor(
    readonly video: Video,
    readonly project: Project,
    outline: Outline,
  ) {
    this.outline = signal(outline);
    this.view = new View(video);
    this.clips = new Clips(this.outline, video.rate);
    this.projector = new Projector(this.outline, this.clips, this.fail);
    this.queue = new Queue(video.id);
  }

  readonly fail = (error: unknown) => void (this.problem.value = messageOf(error));

  name({ id, label }: ShownTrack): string {
    return `${this.project.labels.find((each) => each.id === label)?.name ?? label} ${id}`;
  }

  /** After anything that can change tracks. `wholly` if segments may have been finished or sent back. */
  async refresh(wholly = false): Promise<void> {
    const { id } = this.video;
    await this.clips.refresh();
    await Promise.all([
      this.queue.load(),
      body(api.GET("/api/videos/{video_id}/links", inVideo(id))).then((links) => (this.links.value = links)),
      wholly &&
        body(api.GET("/api/videos/{video_id}/outline", inVideo(id))).then(
          (all) => (this.outline.value = all),
        ),
    ]);
    if (wholly) refetch("/api/segments/{segment_id}/versions");
  }

  /** One change at a time, since each can alter the ids that the next would name. */
  async act(change: () => Promise<unknown>): Promise<void> {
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
      if (apart(first, track)) void this.act(() => this.join(first.id, track.id));
      else this.entangled.value = [first, track];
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
    if (doubt) this.projector.seek(doubt.frame);
  }

  replay({ frame }: Doubt): void {
    const reach = Math.round(REPLAY_SECONDS * this.video.rate);
    this.projector.play(frame + reach, frame - reach);
  }

  /** Does what the doubt proposes, or dismisses it, and moves on to the one that takes its place. */
  settle(doubt: Doubt, action: Doubt["action"]): Promise<void> {
    return this.act(async () => {
      const place = this.queue.doubts.peek().findIndex(({ id }) => id === doubt.id);
      if (action === "join") await this.join(doubt.track, doubt.other!, doubt.segment + 1);
      else if (action === "split") await this.split(doubt.track, doubt.segment + 1);
      else await this.queue.toggle(doubt);
      const left = this.queue.doubts.peek();
      this.show(left[place] ?? left.at(-1));
    });
  }

  /** Selects the result, unless the reviewer has picked another track meanwhile. */
  private async link(made: Promise<Link>): Promise<void> {
    const picked = this.selected.peek();
    const { later_track } = await made;
    await this.refresh();
    if (this.selected.peek() === picked) this.selected.value = later_track;
  }
}
