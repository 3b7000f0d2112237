import { DialogButton } from "./forms";

export function DeleteButton({
  what,
  remove,
}: {
  what: string;
  remove(discard_work: boolean): Promise<unknown>;
}) {
  return (
    <DialogButton
      button={`Delete ${what}`}
      variant="danger"
      title={`Delete this ${what}?`}
      action="Delete"
      onSubmit={(field) => remove(!!field("discard"))}
    >
      <p>This cannot be undone.</p>
      <label class="line">
        <input type="checkbox" name="discard" /> Discard any work that was done on it
      </label>
    </DialogButton>
  );
}
