import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { errorMessage } from "../api/client";

interface Props {
  /** The submit button's text. */
  action: string;
  /** Gets each named field's text. What it throws is shown in the form. */
  onSubmit: (field: (name: string) => string) => Promise<unknown>;
  onCancel?: () => void;
  children?: ComponentChildren;
}

export function Form({ action, onSubmit, onCancel, children }: Props) {
  const [busy, setBusy] = useState(false);
  const [problem, setProblem] = useState("");

  async function submit(form: HTMLFormElement) {
    const data = new FormData(form);
    setBusy(true);
    setProblem("");
    try {
      await onSubmit((name) => String(data.get(name) ?? ""));
    } catch (error) {
      setProblem(errorMessage(error));
    } finally {
      setBusy(false);
    }
  }

  return (
    <form
      onSubmit={(event) => {
        event.preventDefault();
        if (!busy) void submit(event.currentTarget);
      }}
    >
      {children}
      {problem && (
        <p class="problem" role="alert">
          {problem}
        </p>
      )}
      <footer>
        {onCancel && (
          <button type="button" onClick={onCancel}>
            Cancel
          </button>
        )}
        <button class="primary" aria-busy={busy}>
          {action}
        </button>
      </footer>
    </form>
  );
}
