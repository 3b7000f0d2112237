import { batch, computed, signal } from "@preact/signals";
import { body } from "../../api/client";
import { api } from "../session";
import type { Doubt } from "./types";

export const PAGE = 50;

/** One page of the review queue, or of what has been dismissed from it. */
export class Queue {
  readonly doubts = signal<Doubt[]>([]);
  readonly total = signal<number | null>(null);
  readonly first = signal(0);
  readonly dismissed = signal(false);
  readonly chosen = signal<string | null>(null);
  readonly current = computed(() => this.doubts.value.find(({ id }) => id === this.chosen.value));
  private requested = { first: 0, dismissed: false };

  constructor(private videoId: string) {}

  async load(page: Partial<Queue["requested"]> = {}): Promise<void> {
    const requested = (this.requested = { ...this.requested, ...page });
    const params = { path: { video_id: this.videoId }, query: { ...requested, limit: PAGE } };
    const { total, doubts } = await body(api.GET("/api/videos/{video_id}/doubts", { params }));
    if (requested !== this.requested) return;
    if (!doubts.length && requested.first) return this.load({ first: 0 });
    batch(() => {
      this.doubts.value = doubts;
      this.total.value = total;
      this.first.value = requested.first;
      this.dismissed.value = requested.dismissed;
    });
  }

  /** The doubt after or before the chosen one, turning the page if need be. */
  async neighbour(step: 1 | -1): Promise<Doubt | undefined> {
    const doubts = this.doubts.peek();
    const index = doubts.findIndex(({ id }) => id === this.chosen.peek());
    if (index < 0 || doubts[index + step]) return doubts[index < 0 ? 0 : index + step];
    const first = this.first.peek() + step * PAGE;
    if (first < 0 || first >= this.total.peek()!) return doubts[index];
    await this.load({ first });
    return this.doubts.peek().at(step > 0 ? 0 : -1);
  }

  async setDismissed({ id }: Doubt, dismissed: boolean): Promise<void> {
    const request = { params: { path: { doubt_id: id } } };
    const url = "/api/doubts/{doubt_id}/dismissal";
    await (dismissed ? api.PUT(url, request) : api.DELETE(url, request));
    await this.load();
  }
}
