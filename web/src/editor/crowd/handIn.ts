import type { Job } from "../model/types";

/** Submits the assignment to its market, which otherwise does not pay. This leaves the page. */
export function handIn({ url, method, fields }: NonNullable<Job["finish"]>): void {
  if (method === "GET") return location.assign(url);
  const form = Object.assign(document.createElement("form"), { method, action: url, hidden: true });
  for (const [name, value] of Object.entries(fields)) {
    form.append(Object.assign(document.createElement("input"), { name, value }));
  }
  document.body.append(form);
  form.submit();
}
