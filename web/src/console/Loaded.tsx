import type { UseQueryResult } from "@tanstack/preact-query";
import type { ComponentChildren } from "preact";

/** Renders a query's data once it has some, below the error of its last attempt if that failed. */
export function Loaded<T>({
  from: { data, failureReason },
  children,
}: {
  from: UseQueryResult<T>;
  children: (data: T) => ComponentChildren;
}) {
  return (
    <>
      <Problem text={failureReason?.message} />
      {data !== undefined ? children(data) : !failureReason && <p class="loading">Loading…</p>}
    </>
  );
}

export function Problem({ text }: { text?: string }) {
  return text ? (
    <p class="problem" role="alert">
      {text}
    </p>
  ) : null;
}
