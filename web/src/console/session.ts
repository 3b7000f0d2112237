import { signal } from "@preact/signals";
import { createApi } from "../api/client";
import { OPERATOR_TOKEN, storage } from "../api/storage";

export const token = signal(storage.get(OPERATOR_TOKEN));

export function setToken(value: string | null) {
  storage.set(OPERATOR_TOKEN, value);
  token.value = value;
}

/** The client for signing in, where a 401 means wrong credentials and not an expired session. */
export const anonymous = createApi();

export const api = createApi({
  token: () => token.value,
  // On a 401, use the token that another tab may have stored. Without one, the sign-in form is shown.
  renew: async () => {
    const stored = storage.get(OPERATOR_TOKEN);
    setToken(stored === token.value ? null : stored);
  },
});
