import { signal } from "@preact/signals";
import { type Api, body, createApi, type Schemas, singleFlight } from "../../api/client";
import { OPERATOR_TOKEN, storage } from "../../api/storage";
import type { Job } from "../model/types";
import { WorkerSession } from "../people/workerSession";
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

async function asInvited(kind: "invitation" | "personal", secret: string): Promise<Api> {
  const worker = new WorkerSession(kind, secret);
  if (kind === "invitation" && !worker.stored)
    await ask("name", (field) => worker.join(field("name").trim()));
  await worker.start();
  return worker.api;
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

/** Signs in by the URL's link, market assignment or segment. Returns a client that renews its token. */
export function signIn(): Promise<Api> {
  const { invitation, worker, listing, claim, segment, link } = address;
  if (listing && claim) return fromMarket(listing, claim);
  if (worker) return asInvited("personal", worker);
  if (invitation) return asInvited("invitation", invitation);
  if (segment) return asOperator(link);
  throw new Error("This link is incomplete. Open the whole link that you were given.");
}

/** Opens the URL's segment or job, or leases a worker's next job. Else the server's reason for none. */
export async function takeJob(api: Api): Promise<Job | string> {
  const { segment, practice, job } = address;
  if (job) return body(api.GET("/api/jobs/{job_id}", { params: { path: { job_id: job } } })) as Promise<Job>;
  const reply = segment
    ? api.POST("/api/segments/{segment_id}/job", { params: { path: { segment_id: segment } } })
    : api.POST(practice ? "/api/practice" : "/api/work");
  const { data, response } = await reply;
  return (data as Job | undefined) ?? response.headers.get("Keytrack-Reason") ?? "";
}

export function previewOf(listing_id: string) {
  return body(anonymous.GET("/api/listings/{listing_id}", { params: { path: { listing_id } } }));
}
