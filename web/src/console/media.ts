import { useEffect } from "preact/hooks";
import { type Loading, useLoading } from "./loading";
import { api } from "./session";

/** An address that an element can show, for media that needs the bearer token. */
export function useMediaUrl(url: string): Loading<string> {
  const loading = useLoading(() => api.blob(url).then(URL.createObjectURL));
  useEffect(() => () => URL.revokeObjectURL(loading.value ?? ""), [loading.value]);
  return loading;
}
