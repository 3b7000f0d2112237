import { computed, signal } from "@preact/signals";
import { ApiError, body, createApi, singleFlight } from "../../api/client";
import { storage } from "../../api/storage";
import { leaveSignedOut } from "../sync/address";
import { mayLeave } from "../sync/leaveGuard";

/** What the browser keeps. `secret` is that of the personal link, which an older page did not store. */
interface Stored {
  token: string;
  name: string;
  secret?: string;
}

const SIGNED_OUT =
  "Whoever invited you has signed you out. Ask them for a new personal link. Your saved work is kept.";

const anonymous = createApi();

export const invitedWorker = signal<WorkerSession | null>(null);

/** An invited worker's sign-in, which the browser keeps under the link that they opened. */
export class WorkerSession {
  readonly api = createApi({
    token: () => this.stored?.token ?? null,
    renew: singleFlight(() => this.renew()),
  });
  private shown = signal<Stored | null>(null);
  readonly link = computed(() => {
    const secret = this.shown.value?.secret;
    return secret && `${location.origin}${location.pathname}#worker=${secret}`;
  });

  constructor(
    private kind: "invitation" | "personal",
    private secret: string,
  ) {}

  get name(): string {
    return this.shown.value?.name ?? "";
  }

  /** Read afresh each time, since another tab may have changed it. */
  get stored(): Stored | null {
    return JSON.parse(storage.get(`keytrack.worker.${this.secret}`) ?? "null");
  }

  /** Call it once they have joined. It shows their name as the server has it. */
  async start(): Promise<void> {
    if (!this.stored) await this.renew();
    const { name } = await body(this.api.GET("/api/sessions/current")).catch((error: ApiError) => {
      if (error.status === 401) this.store(null); // So that someone else can use the link here.
      throw error;
    });
    this.store({ ...this.stored!, name });
    invitedWorker.value = this;
  }

  async join(name: string): Promise<void> {
    const { token: previous_token, secret } = this.stored ?? {};
    const request = { invitation: this.secret, name, previous_token, if_name_taken: "refuse" as const };
    const joined = await body(anonymous.POST("/api/workers", { body: request }));
    this.store({ token: joined.token, name: joined.name, secret: joined.link?.secret ?? secret });
  }

  async makeLink(): Promise<void> {
    const { secret } = await body(this.api.POST("/api/work/link"));
    this.store({ ...this.stored!, secret });
  }

  async signOut(): Promise<void> {
    if (!mayLeave()) return;
    const once = createApi({ token: () => this.stored?.token ?? null });
    await once.DELETE("/api/sessions/current").catch((error: ApiError) => {
      if (error.status !== 401) throw error;
    });
    this.store(null);
    leaveSignedOut();
  }

  private async renew(): Promise<void> {
    const { stored } = this;
    if (!stored && this.shown.peek()) throw new ApiError(401, "You have signed out in another tab.");
    if (this.kind === "personal") {
      const secret = stored?.secret ?? this.secret;
      const { token, name } = await body(anonymous.POST("/api/sessions/personal", { body: { secret } }));
      return this.store({ token, name, secret });
    }
    // If the operator has ended their token, the server takes them for a newcomer whose name is taken.
    await this.join(stored!.name).catch((error: ApiError) => {
      throw error.status === 409 ? new ApiError(401, SIGNED_OUT) : error;
    });
  }

  private store(stored: Stored | null): void {
    storage.set(`keytrack.worker.${this.secret}`, stored && JSON.stringify(stored));
    if (stored) this.shown.value = stored;
  }
}
