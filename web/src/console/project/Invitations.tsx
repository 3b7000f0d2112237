import { useState } from "preact/hooks";
import { body } from "../../api/client";
import { formatDateTime } from "../../ui/format";
import { DialogButton } from "../forms";
import { Section } from "../layout";
import { Loaded } from "../Loaded";
import { inProject } from "../params";
import { InvitationLink } from "../secrets";
import { refetch, useApiQuery } from "../queries";
import { api } from "../session";

export function Invitations({ projectId }: { projectId: string }) {
  const path = "/api/projects/{project_id}/invitations";
  const invitations = useApiQuery(path, inProject(projectId));
  const [issued, setIssued] = useState("");

  async function create(field: (name: string) => string) {
    setIssued((await body(api.POST(path, { ...inProject(projectId), body: { note: field("note") } }))).url);
    refetch(path);
  }
  const revoke = (invitation_id: string) =>
    api
      .DELETE("/api/invitations/{invitation_id}", { params: { path: { invitation_id } } })
      .then(() => refetch(path));

  const button = (
    <DialogButton
      button="Invite workers"
      variant="primary"
      title="Invite workers"
      action="Make link"
      onSubmit={create}
    >
      <label>
        Who is this link for?
        <input name="note" required />
      </label>
    </DialogButton>
  );
  return (
    <Section title="Invitations" actions={button}>
      <p class="muted">
        Everyone who opens a link gives a name, and then gets one segment after another. They see nothing
        else.
      </p>
      {issued && <InvitationLink url={issued} />}
      <Loaded from={invitations}>
        {(list) => (
          <ul class="rows">
            {list.map(({ id, note, revoked, closed, created_at }) => (
              <li key={id}>
                <span>{note}</span>
                <span class="muted">
                  {revoked
                    ? "Revoked"
                    : closed
                      ? "Closed to newcomers by a block"
                      : formatDateTime(created_at)}
                </span>
                {!revoked && (
                  <DialogButton
                    button="Revoke"
                    variant="quiet danger"
                    title="Revoke this link?"
                    action="Revoke"
                    onSubmit={() => revoke(id)}
                  >
                    <p>
                      Everyone who joined through “{note}” is shut out. What they submitted stays, and the
                      segments in their hands go to others.
                    </p>
                  </DialogButton>
                )}
              </li>
            ))}
          </ul>
        )}
      </Loaded>
    </Section>
  );
}
