import { useState } from "preact/hooks";
import { body } from "../api/client";
import { formatDateTime } from "../ui/format";
import { DialogButton } from "./forms";
import { Section } from "./layout";
import { Loaded } from "./Loaded";
import { ShownOnce } from "./secrets";
import { refetch, useApiQuery } from "./queries";
import { api } from "./session";

const reload = () => refetch("/api/tokens");

export function Tokens() {
  const tokens = useApiQuery("/api/tokens");
  const [issued, setIssued] = useState("");

  async function create(field: (name: string) => string) {
    setIssued((await body(api.POST("/api/tokens", { body: { note: field("note") } }))).token);
    reload();
  }
  const remove = (token_id: string) =>
    api.DELETE("/api/tokens/{token_id}", { params: { path: { token_id } } }).then(reload);

  const button = (
    <DialogButton
      button="New token"
      variant="primary"
      title="New API token"
      action="Create"
      onSubmit={create}
    >
      <label>
        What is it for?
        <input name="note" required />
      </label>
    </DialogButton>
  );
  return (
    <Section title="API tokens" isPage actions={button}>
      <p class="muted">
        A token lets a program do all that you can. The calls are in <a href="/openapi.json">openapi.json</a>.
      </p>
      {issued && <ShownOnce label="New token" text={issued} />}
      <Loaded from={tokens}>
        {(list) => (
          <ul class="rows">
            {list.map(({ id, note, created_at }) => (
              <li key={id}>
                <span>{note}</span>
                <span class="muted">{formatDateTime(created_at)}</span>
                <DialogButton
                  button="Delete"
                  variant="quiet danger"
                  title="Delete this token?"
                  action="Delete"
                  onSubmit={() => remove(id)}
                >
                  <p>Programs that use “{note}” stop working.</p>
                </DialogButton>
              </li>
            ))}
          </ul>
        )}
      </Loaded>
    </Section>
  );
}
