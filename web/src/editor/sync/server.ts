import { type Api, ApiError, body, type Schemas } from "../../api/client";
import type { EarlierObject, Job, Track } from "../model/types";

const FIRST_RETRY_DELAY = 250; // ms
const MAX_RETRY_DELAY = 3000;
const POLL_SECONDS = 20;
// A connection that dies silently would otherwise hold a request, and all edits behind it, for minutes.
const requestTimeout = () => AbortSignal.timeout((POLL_SECONDS + 10) * 1000);

/** Which version to keep of an object that was changed in two places. */
export type Keep = "mine" | "theirs" | "both";
export type JobServer = ReturnType<typeof jobServer>;

/** The calls that concern one job. The casts restore tuples, which the client's types widen to arrays. */
export function jobServer(api: Api, id: string) {
  const path = { job_id: id };
  return {
    load: (wait = false) =>
      body(
        api.GET("/api/jobs/{job_id}", {
          params: { path, query: { wait: wait ? POLL_SECONDS : 0 } },
          signal: requestTimeout(),
        }),
      ) as Promise<Job>,
    save: (edit: { revision: number; put: Track[]; delete: string[] }) =>
      body(
        api.PATCH("/api/jobs/{job_id}/tracks", { params: { path }, body: edit, signal: requestTimeout() }),
      ),
    paths: (have: string[]) =>
      body(
        api.GET("/api/jobs/{job_id}/paths", {
          params: { path, query: { have: have.join(), until: "change", wait: POLL_SECONDS } },
          signal: requestTimeout(),
        }),
      ) as Promise<Schemas["PathsView"]>,
    detections: () =>
      body(
        api.GET("/api/jobs/{job_id}/detections", { params: { path }, signal: requestTimeout() }),
      ) as Promise<Schemas["DetectionsView"]>,
    submit: (submission: Schemas["Submit"]) =>
      body(
        api.POST("/api/jobs/{job_id}/submission", {
          params: { path },
          body: submission,
          signal: requestTimeout(),
        }),
      ) as Promise<Job>,
    merge: (choice: { revision: number; keep: Keep }) =>
      body(
        api.POST("/api/jobs/{job_id}/merge", { params: { path }, body: choice, signal: requestTimeout() }),
      ) as Promise<Job>,
    earlierObjects: (query: { label: string; first: number; limit: number }) =>
      body(
        api.GET("/api/jobs/{job_id}/earlier-objects", { params: { path, query }, signal: requestTimeout() }),
      ) as Promise<EarlierObject[]>,
    handBack: (reason: string) =>
      api.POST("/api/jobs/{job_id}/return", { params: { path }, body: { reason } }),
  };
}

export function sleep(milliseconds: number): Promise<void> {
  return new Promise((resolve) => setTimeout(resolve, milliseconds));
}

/**
 * Retries a request with exponential backoff until it succeeds, calling `onRetry` after each failure. Throws
 * only an `ApiError` that is not retryable.
 */
export async function withRetry<T>(request: () => Promise<T>, onRetry?: () => void): Promise<T> {
  for (let pause = FIRST_RETRY_DELAY; ; pause = Math.min(pause * 2, MAX_RETRY_DELAY)) {
    try {
      return await request();
    } catch (error) {
      // Anything but an ApiError is a reply that broke off halfway.
      if (error instanceof ApiError && !error.retryable) throw error;
      onRetry?.();
      await sleep(pause);
    }
  }
}

export function isConflict(error: unknown): boolean {
  return error instanceof ApiError && error.status === 409;
}
