import { signal } from "@preact/signals";
import { createApi } from "../api/client";
import { OPERATOR_TOKEN, storage } from "../api/storage";

export const token = signal(storage.get(OPERATOR_TOKEN));

export function setToken(value: string | null) {
  storage.set(OPERATOR_TOKEN, value);
  token.value = value;
}

/** For the calls that sign in: their 401 is an answer, not a lapsed session. */
export const anonymous = createApi();

export const api = createApi({
  token: () => token.value,
  // Another tab may have signed in meanwhile. If not, the sign-in form takes over.
  renew: async () => {
    const stored = storage.get(OPERATOR_TOKEN);
    setToken(stored === token.value ? null : stored);
  },
});
