import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { messageOf } from "../api/client";
import { Dialog } from "../ui/Dialog";
import { Form } from "../ui/Form";
import { Section } from "./layout";
import { Problem } from "./Loaded";

interface AskProps {
  /** The text of the button that opens the dialog. */
  button: string;
  look?: string;
  title: string;
  action: string;
  wide?: boolean;
  /** `cancelled` aborts if the person cancels the dialog while this is at work. */
  onSubmit: (field: (name: string) => string, cancelled: AbortSignal) => Promise<unknown>;
  children?: ComponentChildren;
}

/** A button that opens a form in a dialog, which closes once the form has succeeded. */
export function Ask({ button, look, title, action, wide, onSubmit, children }: AskProps) {
  const [open, setOpen] = useState<AbortController>();
  const close = () => setOpen((now) => (now === open ? undefined : now));
  const cancel = () => (open?.abort(), close());
  return (
    <>
      <button type="button" class={look} onClick={() => setOpen(new AbortController())}>
        {button}
      </button>
      {open && (
        <Dialog title={title} onClose={cancel} wide={wide}>
          <Form
            action={action}
            onCancel={cancel}
            onSubmit={(field) => onSubmit(field, open.signal).then(close)}
          >
            {children}
          </Form>
        </Dialog>
      )}
    </>
  );
}

/** A button that does its work at once, and shows beside itself why that failed. */
export function Act({
  look,
  onAct,
  children,
}: {
  look?: string;
  onAct(): Promise<unknown>;
  children: ComponentChildren;
}) {
  const [state, setState] = useState<{ busy?: boolean; problem?: string }>({});
  function act() {
    setState({ busy: true });
    onAct().then(
      () => setState({}),
      (error) => setState({ problem: messageOf(error) }),
    );
  }
  return (
    <>
      <button type="button" class={look} aria-busy={state.busy} onClick={() => state.busy || act()}>
        {children}
      </button>
      <Problem text={state.problem} />
    </>
  );
}

/** A section whose form stays on the page, and says whether it has been saved. New `values` fill it afresh. */
export function Panel(props: {
  title: string;
  values: unknown;
  onSubmit: (field: (name: string) => string) => Promise<unknown>;
  children: ComponentChildren;
}) {
  const [status, setStatus] = useState("");
  const shown = (
    <span class="muted" role="status">
      {status}
    </span>
  );
  return (
    <div onInput={() => setStatus("Not saved yet")}>
      <Section title={props.title} actions={shown}>
        <Form
          key={JSON.stringify(props.values)}
          action="Save"
          onSubmit={(field) => props.onSubmit(field).then(() => setStatus("Saved"))}
        >
          {props.children}
        </Form>
      </Section>
    </div>
  );
}

export function NumberField(props: {
  label: string;
  name: string;
  value?: number | string;
  min?: number;
  step?: number | "any";
  placeholder?: string;
}) {
  const { label, value, min = 0, ...rest } = props;
  return (
    <label>
      {label}
      <input type="number" defaultValue={value} min={min} required={!props.placeholder} {...rest} />
    </label>
  );
}
