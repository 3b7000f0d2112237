import { api } from "./session";

/** Has the browser save a small file that needs the bearer token. */
export async function download(url: string, name: string): Promise<void> {
  const href = URL.createObjectURL(await api.blob(url));
  Object.assign(document.createElement("a"), { href, download: name }).click();
}
