import { useLayoutEffect, useRef, useState } from "preact/hooks";

type Field = Pick<HTMLInputElement, "value" | "checked">;

/** By form and field name. It outlasts the form, so that changing tabs loses nothing. */
const typed = new Map<string, Map<string, Field>>();

/** Remembers the fields that a person changes, and puts them back whenever the form is made anew. */
export function useUnsavedFields(form: string, version: string) {
  const container = useRef<HTMLDivElement>(null);
  const [any, setAny] = useState(typed.has(form));
  useLayoutEffect(() => {
    for (const input of container.current!.querySelectorAll<HTMLInputElement>("[name]")) {
      const field = typed.get(form)?.get(input.name);
      if (field) Object.assign(input, field).dispatchEvent(new Event("change"));
    }
  }, [form, version]);

  function note({ target }: Event) {
    const { name, value, checked } = target as HTMLInputElement;
    typed.set(form, (typed.get(form) ?? new Map()).set(name, { value, checked }));
    setAny(true);
  }

  function forget() {
    typed.delete(form);
    setAny(false);
  }

  return { container, any, note, forget };
}
