import { signal } from "@preact/signals";
import { type Api, body, createApi, type Schemas } from "../../api/client";
import { OPERATOR_TOKEN, storage } from "../../api/storage";
import type { Job } from "../model/types";
import { address, forget } from "./address";
import { persistently } from "./server";

type Fields = (name: string) => string;

/** What the page must ask before a request can go on. */
export const question = signal<{
  kind: "name" | "password";
  answer: (field: Fields) => Promise<void>;
} | null>(null);

const anonymous = createApi();

/** Resolves once `signIn` has succeeded with a person's answer. */
function ask(kind: "name" | "password", signIn: (field: Fields) => Promise<void>): Promise<void> {
  return new Promise((resolve) => {
    const answer = async (field: Fields) => {
      await signIn(field);
      question.value = null;
      resolve();
    };
    question.value = { kind, answer };
  });
}

/** Several requests can meet an expired token together; they share one renewal. */
function shared(renew: () => Promise<void>): () => Promise<void> {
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
  return createApi({ token: () => worker()?.token ?? null, renew: shared(() => signIn(worker()!.name)) });
}

/** The address holds all that is needed to sign in again, so nothing is stored. */
async function fromMarket(listing_id: string, claim: Schemas["Claim"]): Promise<Api> {
  let token = "";
  const request = { params: { path: { listing_id } }, body: claim };
  const signIn = async () => {
    ({ token } = await body(anonymous.POST("/api/listings/{listing_id}/entries", request)));
  };
  await persistently(signIn);
  return createApi({ token: () => token, renew: shared(signIn) });
}

async function asOperator(link: string | null): Promise<Api> {
  const keep = ({ token }: { token: string }) => void storage.set(OPERATOR_TOKEN, token);
  if (link) {
    forget("link");
    // A link that was used before leaves the stored token, or the sign-in form, to do its work.
    await body(anonymous.POST("/api/sessions/link", { body: { secret: link } })).then(keep, () => {});
  }
  const signIn = (field: Fields) =>
    body(
      anonymous.POST("/api/sessions", { body: { name: field("name"), password: field("password") } }),
    ).then(keep);
  return createApi({
    token: () => storage.get(OPERATOR_TOKEN),
    renew: shared(() => ask("password", signIn)),
  });
}

/** Signs in as the address says. */
export function signIn(): Promise<Api> {
  const { invitation, listing, claim, segment, link } = address;
  if (listing && claim) return fromMarket(listing, claim);
  if (invitation) return byInvitation(invitation);
  if (segment) return asOperator(link);
  throw new Error("This link is incomplete. Open the whole link that you were given.");
}

/** Undefined if a worker finds none left. */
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
