import { useState } from "preact/hooks";
import { body } from "../../api/client";
import { formatDateTime } from "../../ui/format";
import { DialogButton, NumberField } from "../forms";
import { Section } from "../layout";
import { Loaded } from "../Loaded";
import { inProject } from "../params";
import { InvitationLink } from "../secrets";
import { refetch, useApiQuery } from "../queries";
import { api } from "../session";

const seatsIn = (field: (name: string) => string) => (field("seats") ? Number(field("seats")) : null);

function SeatsField({ seats }: { seats?: number | null }) {
  return (
    <NumberField label="How many may join by it?" name="seats" value={seats ?? ""} placeholder="any number" />
  );
}

export function Invitations({ projectId }: { projectId: string }) {
  const path = "/api/projects/{project_id}/invitations";
  const invitations = useApiQuery(path, inProject(projectId));
  const [issued, setIssued] = useState<{ url: string; label?: string }>();

  async function create(field: (name: string) => string) {
    const request = { ...inProject(projectId), body: { note: field("note"), seats: seatsIn(field) } };
    setIssued({ url: (await body(api.POST(path, request))).url });
    refetch(path);
  }
  async function inviteByName(field: (name: string) => string) {
    const request = { ...inProject(projectId), body: { name: field("name") } };
    const { url, name } = await body(api.POST("/api/projects/{project_id}/workers", request));
    setIssued({ url, label: `${name}’s personal link` });
    refetch(path);
    refetch("/api/projects/{project_id}/workers");
  }
  const setSeats = (invitation_id: string, seats: number | null) =>
    api
      .PATCH("/api/invitations/{invitation_id}", { params: { path: { invitation_id } }, body: { seats } })
      .then(() => refetch(path));
  const revoke = (invitation_id: string) =>
    api
      .DELETE("/api/invitations/{invitation_id}", { params: { path: { invitation_id } } })
      .then(() => refetch(path));

  const buttons = (
    <span class="line">
      <DialogButton
        button="Invite a person"
        title="Invite one person"
        action="Make link"
        onSubmit={inviteByName}
      >
        <label>
          Their name
          <input name="name" required maxLength={100} />
        </label>
        <p class="muted">They get a link of their own, and can be assigned work at once.</p>
      </DialogButton>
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
        <SeatsField />
      </DialogButton>
    </span>
  );
  return (
    <Section title="Invitations" actions={buttons}>
      <p class="muted">
        Everyone who opens a link for workers gives a name, and then gets one segment after another. They see
        nothing else.
      </p>
      {issued && <InvitationLink {...issued} />}
      <Loaded from={invitations}>
        {(list) => (
          <ul class="rows">
            {list.map(({ id, note, revoked, closed, named, seats, joined, created_at }) => (
              <li key={id}>
                <span>{note}</span>
                <span class="muted">
                  {named ? "Personal" : `${joined}${seats === null ? "" : ` of ${seats}`} joined`}
                </span>
                <span class="muted">
                  {revoked
                    ? "Revoked"
                    : closed
                      ? "Closed to newcomers by a block"
                      : formatDateTime(created_at)}
                </span>
                {!revoked && !named && (
                  <DialogButton
                    button="Seats"
                    variant="quiet"
                    title={`Seats of “${note}”`}
                    action="Save"
                    onSubmit={(field) => setSeats(id, seatsIn(field))}
                  >
                    <SeatsField seats={seats} />
                    <p class="muted">Those who have joined stay.</p>
                  </DialogButton>
                )}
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
