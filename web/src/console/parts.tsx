import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { messageOf } from "../api/client";
import { Dialog } from "../ui/Dialog";
import { Form } from "../ui/Form";
import { Problem } from "./loading";

export function Section(props: { title: string; actions?: ComponentChildren; children?: ComponentChildren }) {
  return (
    <section class="card" aria-label={props.title}>
      <header>
        <h2>{props.title}</h2>
        {props.actions}
      </header>
      {props.children}
    </section>
  );
}

interface AskProps {
  /** The text of the button that opens the dialog. */
  button: string;
  look?: string;
  title: string;
  action: string;
  wide?: boolean;
  onSubmit: (field: (name: string) => string) => Promise<unknown>;
  children?: ComponentChildren;
}

/** A button that opens a form in a dialog, which closes once the form has succeeded. */
export function Ask({ button, look, title, action, wide, onSubmit, children }: AskProps) {
  const [open, setOpen] = useState(false);
  const close = () => setOpen(false);
  return (
    <>
      <button type="button" class={look} onClick={() => setOpen(true)}>
        {button}
      </button>
      {open && (
        <Dialog title={title} onClose={close} wide={wide}>
          <Form action={action} onCancel={close} onSubmit={(field) => onSubmit(field).then(close)}>
            {children}
          </Form>
        </Dialog>
      )}
    </>
  );
}

/** A secret that the server shows only once. */
export function ShownOnce({ label, text }: { label: string; text: string }) {
  return (
    <label class="once">
      {label}. Copy it now: it is not shown again.
      <input readOnly value={text} onFocus={(event) => event.currentTarget.select()} />
    </label>
  );
}

export function NumberField(props: {
  label: string;
  name: string;
  value?: number;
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

export function count(number: number, noun: string): string {
  return `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
}

export function day(timestamp: string): string {
  return new Date(timestamp).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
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

export function Table({ headings, children }: { headings: string[]; children: ComponentChildren }) {
  return (
    <table>
      <thead>
        <tr>
          {headings.map((heading) => (
            <th>{heading}</th>
          ))}
        </tr>
      </thead>
      <tbody>{children}</tbody>
    </table>
  );
}

/** Figures side by side. Those that are null are left out. */
export function Figures({ figures }: { figures: Record<string, string | number | null | undefined> }) {
  return (
    <dl class="figures">
      {Object.entries(figures).map(
        ([name, value]) =>
          value != null && (
            <div>
              <dt>{name}</dt>
              <dd>{value}</dd>
            </div>
          ),
      )}
    </dl>
  );
}

/** A section whose form stays on the page, and says whether it has been saved. */
export function Panel(props: { title: string; onSubmit: AskProps["onSubmit"]; children: ComponentChildren }) {
  const [status, setStatus] = useState("");
  const shown = (
    <span class="muted" role="status">
      {status}
    </span>
  );
  return (
    <div onInput={() => setStatus("Not saved yet")}>
      <Section title={props.title} actions={shown}>
        <Form action="Save" onSubmit={(field) => props.onSubmit(field).then(() => setStatus("Saved"))}>
          {props.children}
        </Form>
      </Section>
    </div>
  );
}
