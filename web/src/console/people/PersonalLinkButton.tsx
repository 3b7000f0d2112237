import { useState } from "preact/hooks";
import { body } from "../../api/client";
import { Dialog } from "../../ui/Dialog";
import { AsyncButton } from "../forms";
import { InvitationLink } from "../secrets";
import { api } from "../session";

/** Reissues or ends an invited worker's personal link. */
export function PersonalLinkButton({ worker }: { worker: { id: string; name: string } }) {
  const [dialog, setDialog] = useState<{ url?: string; ended?: true }>();
  const path = "/api/workers/{worker_id}/link";
  const request = { params: { path: { worker_id: worker.id } } };
  const reissue = () => body(api.POST(path, request)).then(({ url }) => setDialog({ url }));
  const end = () => api.DELETE(path, request).then(() => setDialog({ ended: true }));
  const close = () => setDialog(undefined);
  return (
    <>
      <button class="quiet" onClick={() => setDialog({})}>
        Link
      </button>
      {dialog && (
        <Dialog title={`${worker.name}’s personal link`} onClose={close}>
          <p class="muted">
            It signs them in on any computer. Making a new one or ending it signs them out everywhere. Their
            work stays, and they go on with it when they open a new link.
          </p>
          {dialog.url && <InvitationLink label="Personal link" url={dialog.url} />}
          {dialog.ended && <p role="status">It has ended, and they are signed out.</p>}
          <footer>
            <button onClick={close}>Close</button>
            <AsyncButton variant="danger" onClick={end}>
              End the link
            </AsyncButton>
            <AsyncButton variant="primary" onClick={reissue}>
              Make a new link
            </AsyncButton>
          </footer>
        </Dialog>
      )}
    </>
  );
}
