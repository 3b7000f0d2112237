import { signal } from "@preact/signals";
import { errorMessage } from "../../api/client";
import type { EarlierObject } from "../model/types";
import type { JobServer } from "./server";

const PAGE = 24;

/** The objects of one label that have ended in earlier segments, fetched a page at a time. */
export class EarlierObjects {
  readonly objects = signal<readonly EarlierObject[]>([]);
  readonly more = signal(true);
  readonly loading = signal(false);
  readonly problem = signal<string | null>(null);

  constructor(
    private server: Pick<JobServer, "earlierObjects">,
    private label: string,
  ) {}

  /** Starts again from the most recently seen. */
  refresh(): Promise<void> {
    return this.load([]);
  }

  loadMore(): Promise<void> {
    return this.load(this.objects.peek());
  }

  private async load(known: readonly EarlierObject[]): Promise<void> {
    if (this.loading.peek()) return;
    this.loading.value = true;
    this.problem.value = null;
    try {
      const page = await this.server.earlierObjects({ label: this.label, first: known.length, limit: PAGE });
      this.objects.value = [...known, ...page];
      this.more.value = page.length === PAGE;
    } catch (error) {
      this.problem.value = errorMessage(error);
    } finally {
      this.loading.value = false;
    }
  }
}
