import createClient, { type Client } from "openapi-fetch";
import type { components, paths } from "./schema";

export type Schemas = components["schemas"];

/** The wait before a failed read is tried again. */
export const RETRY_DELAY_MS = 3000;

/** An HTTP error, or status 0 if the server could not be reached. `detail` is a sentence to show. */
export class ApiError extends Error {
  constructor(
    readonly status: number,
    readonly detail: string,
  ) {
    super(detail);
  }

  /** Whether the same request may succeed later. */
  get retryable(): boolean {
    return this.status === 0 || this.status === 408 || this.status === 429 || this.status >= 500;
  }
}

export interface Credentials {
  token(): string | null;
  /** Called on a 401. Once it has resolved, the request is sent again with the new token. */
  renew?(): Promise<void>;
}

/** Every call resolves only on success, and otherwise throws an `ApiError`. */
export interface Api extends Client<paths> {
  /** Downloads a picture, video or file that needs the bearer token. */
  blob(url: string): Promise<Blob>;
}

export function createApi(credentials: Credentials = { token: () => null }): Api {
  async function attempt(request: Request): Promise<Response> {
    const signed = request.clone();
    const token = credentials.token();
    if (token) signed.headers.set("Authorization", `Bearer ${token}`);
    try {
      return await fetch(signed);
    } catch {
      throw new ApiError(0, "The server cannot be reached.");
    }
  }

  async function send(request: Request): Promise<Response> {
    const token = credentials.token();
    let response = await attempt(request);
    if (response.status === 401 && credentials.renew) {
      if (token === credentials.token()) await credentials.renew();
      response = await attempt(request);
    }
    if (response.ok) return response;
    const body: { detail?: unknown; message?: unknown } | null = await response.json().catch(() => null);
    const text = body?.message ?? body?.detail;
    throw new ApiError(
      response.status,
      typeof text === "string" ? text : `The server answered ${response.status}.`,
    );
  }

  return {
    ...createClient<paths>({ fetch: send }),
    blob: async (url) => (await send(new Request(url))).blob(),
  };
}

/** Returns the parsed body of a reply that always has one: `await body(api.GET("/api/projects"))`. */
export async function body<T>(reply: Promise<{ data?: T }>): Promise<T> {
  return (await reply).data as T;
}

export function errorMessage(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/**
 * Makes concurrent calls share one run of `renew`, since several requests can meet an expired token at once.
 */
export function singleFlight(renew: () => Promise<void>): () => Promise<void> {
  let running: Promise<void> | null = null;
  return () => (running ??= renew().finally(() => (running = null)));
}

/** Whether the server does not let this person in. */
export function isRefusal(error: unknown): boolean {
  return error instanceof ApiError && (error.status === 401 || error.status === 403);
}
