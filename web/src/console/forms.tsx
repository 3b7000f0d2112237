import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { errorMessage } from "../api/client";
import { Dialog } from "../ui/Dialog";
import { Form } from "../ui/Form";
import { Section } from "./layout";
import { Problem } from "./Loaded";
import { useUnsavedFields } from "./unsaved";

interface DialogButtonProps {
  /** The text of the button that opens the dialog. */
  button: string;
  /** The button's CSS classes, such as "primary" or "quiet danger". */
  variant?: string;
  title: string;
  /** The text of the dialog's submit button. */
  action: string;
  wide?: boolean;
  /** `field` gives a named field's text. `cancelled` aborts if the dialog is cancelled meanwhile. */
  onSubmit: (field: (name: string) => string, cancelled: AbortSignal) => Promise<unknown>;
  children?: ComponentChildren;
}

/** A button that opens a form in a dialog, which closes once the form has succeeded. */
export function DialogButton({
  button,
  variant,
  title,
  action,
  wide,
  onSubmit,
  children,
}: DialogButtonProps) {
  const [open, setOpen] = useState<AbortController>();
  const close = () => setOpen((now) => (now === open ? undefined : now));
  const cancel = () => (open?.abort(), close());
  return (
    <>
      <button type="button" class={variant} onClick={() => setOpen(new AbortController())}>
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

/** A button that runs an async action. It is busy until that ends, and shows any error beside itself. */
export function AsyncButton({
  variant,
  onClick,
  children,
}: {
  variant?: string;
  onClick(): Promise<unknown>;
  children: ComponentChildren;
}) {
  const [state, setState] = useState<{ busy?: boolean; problem?: string }>({});
  function run() {
    setState({ busy: true });
    onClick().then(
      () => setState({}),
      (error) => setState({ problem: errorMessage(error) }),
    );
  }
  return (
    <>
      <button type="button" class={variant} aria-busy={state.busy} onClick={() => state.busy || run()}>
        {children}
      </button>
      <Problem text={state.problem} />
    </>
  );
}

/** A section with a form, a Save button and its save state. The form is reset when `values` changes. */
export function SettingsForm(props: {
  title: string;
  values: { id: string };
  onSubmit: (field: (name: string) => string) => Promise<unknown>;
  children: ComponentChildren;
}) {
  const [isSaved, setSaved] = useState(false);
  const version = JSON.stringify(props.values);
  const unsaved = useUnsavedFields(`${props.values.id} ${props.title}`, version);
  const shown = (
    <span class="muted" role="status">
      {unsaved.any ? "Not saved yet" : isSaved && "Saved"}
    </span>
  );
  return (
    <div ref={unsaved.container} onInput={unsaved.note}>
      <Section title={props.title} actions={shown}>
        <Form
          key={version}
          action="Save"
          onSubmit={(field) => props.onSubmit(field).then(() => (unsaved.forget(), setSaved(true)))}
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
