import { QueryClient, useQuery, type UseQueryOptions } from "@tanstack/preact-query";
import type { Client, ClientPathsWithMethod, MaybeOptionalInit, MethodResponse } from "openapi-fetch";
import { body, RETRY_DELAY_MS } from "../api/client";
import type { paths } from "../api/schema";
import { api, token } from "./session";

type GetPath = ClientPathsWithMethod<Client<paths>, "get">;
type Reply<Path extends GetPath> = MethodResponse<Client<paths>, "get", Path>;

/** By default, how soon a list shows what others have changed. */
const REFRESH_MS = 10_000;

/** Every query's key begins with the API path that it reads, which is how `refetch` finds it. */
export const queryClient = new QueryClient({
  defaultOptions: {
    queries: {
      // A query never gives up, so its error is in `failureReason`, not in `error`.
      retry: true,
      retryDelay: RETRY_DELAY_MS,
      // A server on this computer answers even when the browser says that it is offline.
      networkMode: "always",
      // Forms take their first values from the data, so a page must not open on a cached copy,
      // nor be refilled when the person comes back from another window.
      gcTime: 0,
      refetchOnWindowFocus: false,
      // A finished export is downloaded even if its tab is hidden.
      refetchIntervalInBackground: true,
      // Every reply renders, which resets a select whose change the server refused.
      structuralSharing: false,
    },
  },
});

token.subscribe(() => queryClient.clear());

/** `useQuery` for one GET request. `request` is as for `api.GET`, and `refetchInterval` is in ms. */
export function useApiQuery<Path extends GetPath>(
  path: Path,
  request?: MaybeOptionalInit<paths[Path], "get">,
  options?: Pick<UseQueryOptions<Reply<Path>>, "refetchInterval" | "placeholderData">,
) {
  // The signature checks the path against the request. TypeScript cannot repeat that for a generic path.
  const get = api.GET as (path: Path, request: unknown) => Promise<{ data?: Reply<Path> }>;
  const queryFn = () => body(get(path, request));
  return useQuery({ queryKey: [path, request], queryFn, refetchInterval: REFRESH_MS, ...options });
}

/** Fetches the mounted queries of a path again, in the background. Call it after changing what they show. */
export function refetch(path: GetPath): void {
  // A first request that is still under way may have been answered before the change.
  const filter = { queryKey: [path] };
  void queryClient.cancelQueries(filter).then(() => queryClient.invalidateQueries(filter));
}
