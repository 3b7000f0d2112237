import { signal } from "@preact/signals";
import { type Api, body, createApi, type Schemas } from "../../api/client";
import { OPERATOR_TOKEN, storage } from "../../api/storage";
import type { Job } from "../model/types";
import { address, removeFromAddress } from "./address";
import { withRetry } from "./server";

type Fields = (name: string) => string;

/** The sign-in dialog to show, while a request waits for it. */
export const signInPrompt = signal<{
  kind: "name" | "password";
  answer: (field: Fields) => Promise<void>;
} | null>(null);

const anonymous = createApi();

/** Shows a sign-in dialog, and resolves once `signIn` has succeeded with what was typed. */
function ask(kind: "name" | "password", signIn: (field: Fields) => Promise<void>): Promise<void> {
  return new Promise((resolve) => {
    const answer = async (field: Fields) => {
      await signIn(field);
      signInPrompt.value = null;
      resolve();
    };
    signInPrompt.value = { kind, answer };
  });
}

/**
 * Makes concurrent calls share one run of `renew`, since several requests can meet an expired token at once.
 */
function singleFlight(renew: () => Promise<void>): () => Promise<void> {
  let running: Promise<void> | null = null;
  return () => (running ??= renew().finally(() => (running = null)));
}

async function byInvitation(invitation: string): Promise<Api> {
  const key = `keytrack.worker.${invitation}`;
  const worker = (): { token: string; name: string } | null => JSON.parse(storage.get(key) ?? "null");
  const signIn = async (name: string) => {
    const request = { invitation, name, previous_token: worker()?.token };
    storage.set(key, JSON.stringify(await body(anonymous.POST("/api/workers", { body: request }))));
  };
  if (!worker()) await ask("name", (field) => signIn(field("name").trim()));
  return createApi({
    token: () => worker()?.token ?? null,
    renew: singleFlight(() => signIn(worker()!.name)),
  });
}

/** Signs in a market's worker. The URL holds all that is needed to do so again, so nothing is stored. */
async function fromMarket(listing_id: string, claim: Schemas["Claim"]): Promise<Api> {
  let token = "";
  const request = { params: { path: { listing_id } }, body: claim };
  const signIn = async () => {
    ({ token } = await body(anonymous.POST("/api/listings/{listing_id}/entries", request)));
  };
  await withRetry(signIn);
  return createApi({ token: () => token, renew: singleFlight(signIn) });
}

async function asOperator(link: string | null): Promise<Api> {
  const storeToken = ({ token }: { token: string }) => void storage.set(OPERATOR_TOKEN, token);
  if (link) {
    removeFromAddress("link");
    // If the link has been used before, the stored token or the sign-in form takes over.
    await body(anonymous.POST("/api/sessions/link", { body: { secret: link } })).then(storeToken, () => {});
  }
  const signIn = (field: Fields) =>
    body(
      anonymous.POST("/api/sessions", { body: { name: field("name"), password: field("password") } }),
    ).then(storeToken);
  return createApi({
    token: () => storage.get(OPERATOR_TOKEN),
    renew: singleFlight(() => ask("password", signIn)),
  });
}

/** Signs in by the URL's invitation, market assignment or segment. Returns a client that renews its token. */
export function signIn(): Promise<Api> {
  const { invitation, listing, claim, segment, link } = address;
  if (listing && claim) return fromMarket(listing, claim);
  if (invitation) return byInvitation(invitation);
  if (segment) return asOperator(link);
  throw new Error("This link is incomplete. Open the whole link that you were given.");
}

/** Opens the URL's segment, or leases a worker's next job. Undefined if no job is left. */
export async function takeJob(api: Api): Promise<Job | undefined> {
  const { segment, practice } = address;
  const reply = segment
    ? api.POST("/api/segments/{segment_id}/job", { params: { path: { segment_id: segment } } })
    : api.POST(practice ? "/api/practice" : "/api/work");
  return (await reply).data as Job | undefined;
}

export function previewOf(listing_id: string) {
  return body(anonymous.GET("/api/listings/{listing_id}", { params: { path: { listing_id } } }));
}
