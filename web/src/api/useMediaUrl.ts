import { useEffect, useState } from "preact/hooks";
import { type Api, RETRY_DELAY_MS } from "./client";

/**
 * Downloads media that needs the bearer token, and returns an object URL for an element's `src`, or
 * undefined until it has arrived. A failed download is tried again. Unmounting frees the URL.
 */
export function useMediaUrl(api: Api, url: string): string | undefined {
  const [objectUrl, setObjectUrl] = useState<string>();
  useEffect(() => {
    let mounted = true;
    let created = "";
    const download = (): void =>
      void api.blob(url).then(
        (blob) => mounted && setObjectUrl((created = URL.createObjectURL(blob))),
        () => setTimeout(() => mounted && download(), RETRY_DELAY_MS),
      );
    download();
    return () => {
      mounted = false;
      URL.revokeObjectURL(created);
    };
  }, [api, url]);
  return objectUrl;
}
