import { Dialog } from "../../ui/Dialog";
import type { Workspace } from "../workspace";

/** Asks before an edit that would take something away. */
export function Choice({ work }: { work: Workspace }) {
  const choice = work.choice.value;
  if (!choice) return null;
  const close = () => (work.choice.value = null);
  return (
    <Dialog title={choice.title} onClose={close}>
      <p>{choice.text}</p>
      <footer>
        <button onClick={close}>Cancel</button>
        {choice.options.map(({ label, run }) => (
          <button
            onClick={() => {
              close();
              run();
            }}
          >
            {label}
          </button>
        ))}
      </footer>
    </Dialog>
  );
}
