import { useQuery } from "@tanstack/preact-query";
import { useState } from "preact/hooks";
import { body, type Schemas } from "../api/client";
import { formatDateTime } from "../ui/format";
import { AsyncButton, DialogButton } from "./forms";
import { Section } from "./layout";
import { Loaded } from "./Loaded";
import { InvitationLink } from "./secrets";
import { refetch } from "./queries";
import { api } from "./session";

const ROLES = { reviewer: "Reviewer", operator: "Operator" };

const reload = () => refetch("/api/team");

async function load() {
  const [members, invitations] = await Promise.all([
    body(api.GET("/api/team")),
    body(api.GET("/api/team/invitations")),
  ]);
  return { members, invitations };
}

export function Team() {
  const team = useQuery({
    queryKey: ["/api/team", "with invitations"],
    queryFn: load,
    refetchInterval: 5000,
  });
  const [issued, setIssued] = useState<Schemas["IssuedTeamInvitation"]>();

  async function invite(field: (name: string) => string) {
    const role = field("role") as keyof typeof ROLES;
    setIssued(await body(api.POST("/api/team/invitations", { body: { role } })));
    reload();
  }
  const withdraw = (invitation_id: string) =>
    api.DELETE("/api/team/invitations/{invitation_id}", { params: { path: { invitation_id } } }).then(reload);
  const remove = (member_id: string) =>
    api.DELETE("/api/team/{member_id}", { params: { path: { member_id } } }).then(reload);

  const button = (
    <DialogButton
      button="Invite"
      variant="primary"
      title="Invite someone to the team"
      action="Make a link"
      onSubmit={invite}
    >
      <label>
        Role
        <select name="role">
          {Object.entries(ROLES).map(([role, name]) => (
            <option value={role}>{name}</option>
          ))}
        </select>
      </label>
      <p class="muted">The link works once, within seven days. They choose their own name and password.</p>
    </DialogButton>
  );
  return (
    <Section title="Team" isPage actions={button}>
      <p class="muted">
        Operators can do everything. Reviewers can watch, correct and send back work in every project, and see
        nothing of money, workers or settings.
      </p>
      <Loaded from={team}>
        {({ members, invitations }) => (
          <>
            {issued && invitations.some(({ id }) => id === issued.id) && <InvitationLink url={issued.url} />}
            <ul class="rows">
              {members.map(({ id, name, role, you }) => (
                <li key={id}>
                  <span>{name}</span>
                  <span class="muted">{you ? `${ROLES[role]} (you)` : ROLES[role]}</span>
                  {!you && (
                    <DialogButton
                      button="Remove"
                      variant="quiet danger"
                      title={`Remove ${name}?`}
                      action="Remove"
                      onSubmit={() => remove(id)}
                    >
                      <p>
                        Their password, API tokens and unused links stop working. What they submitted stays.
                      </p>
                    </DialogButton>
                  )}
                </li>
              ))}
              {invitations.map(({ id, role, expires_at }) => (
                <li key={id}>
                  <span class="muted">Unused link, until {formatDateTime(expires_at)}</span>
                  <span class="muted">{ROLES[role]}</span>
                  <AsyncButton variant="quiet danger" onClick={() => withdraw(id)}>
                    Withdraw
                  </AsyncButton>
                </li>
              ))}
            </ul>
          </>
        )}
      </Loaded>
    </Section>
  );
}
