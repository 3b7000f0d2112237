import { signal } from "@preact/signals";
import { type Api, body, createApi } from "../../api/client";
import { OPERATOR_TOKEN, storage } from "../../api/storage";
import type { Job } from "../model/types";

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

async function asWorker(invitation: string): Promise<Api> {
  const key = `keytrack.worker.${invitation}`;
  const worker = (): { token: string; name: string } | null => JSON.parse(storage.get(key) ?? "null");
  const signIn = async (name: string) => {
    const request = { invitation, name, previous_token: worker()?.token };
    storage.set(key, JSON.stringify(await body(anonymous.POST("/api/workers", { body: request }))));
  };
  if (!worker()) await ask("name", (field) => signIn(field("name").trim()));
  return createApi({ token: () => worker()?.token ?? null, renew: shared(() => signIn(worker()!.name)) });
}

async function asOperator(link: string | null): Promise<Api> {
  const keep = ({ token }: { token: string }) => void storage.set(OPERATOR_TOKEN, token);
  if (link) {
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

/** Signs in as the address says. There is no job if a worker finds none left. */
export async function enter(): Promise<{ api: Api; job: Job | undefined }> {
  const address = new URLSearchParams(location.hash.slice(1));
  const [invitation, segment] = [address.get("invitation"), address.get("segment")];
  if (invitation) {
    const api = await asWorker(invitation);
    return { api, job: (await api.POST("/api/work")).data as Job | undefined };
  }
  if (!segment) throw new Error("This link is incomplete. Open the whole link that you were given.");
  history.replaceState(history.state, "", `#${new URLSearchParams({ segment })}`);
  const api = await asOperator(address.get("link"));
  const params = { path: { segment_id: segment } };
  return { api, job: (await body(api.POST("/api/segments/{segment_id}/job", { params }))) as Job };
}
