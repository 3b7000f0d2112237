import type { ComponentChildren } from "preact";
import { useCallback, useEffect, useState } from "preact/hooks";
import { messageOf } from "../api/client";

export interface Loading<T> {
  value?: T;
  problem?: string;
  reload(): void;
}

/** Fetches once, again after the pause (in ms) that `refresh` names for the latest value, and when `cue` changes. */
export function useLoading<T>(
  load: () => Promise<T>,
  refresh?: (value: T) => number,
  cue?: string,
): Loading<T> {
  const [state, setState] = useState<{ value?: T; problem?: string }>({});
  const [round, setRound] = useState(0);
  const reload = useCallback(() => setRound((count) => count + 1), []);
  useEffect(() => {
    let current = true;
    let timer: number | undefined;
    const later = (pause?: number) => pause && (timer = window.setTimeout(reload, pause));
    load().then(
      (value) => current && (setState({ value }), later(refresh?.(value))),
      (error) => current && (setState((old) => ({ ...old, problem: messageOf(error) })), later(3000)),
    );
    return () => {
      current = false;
      clearTimeout(timer);
    };
  }, [round, cue]);
  return { ...state, reload };
}

export function Loaded<T>({
  from,
  children,
}: {
  from: Loading<T>;
  children: (value: T) => ComponentChildren;
}) {
  return (
    <>
      <Problem text={from.problem} />
      {from.value !== undefined ? children(from.value) : !from.problem && <p class="loading">Loading…</p>}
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
