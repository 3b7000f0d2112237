import { useState } from "preact/hooks";
import { body, type Schemas } from "../../api/client";
import { Form } from "../../ui/Form";
import { formatDateTime } from "../../ui/format";
import { DialogButton } from "../forms";
import { Section } from "../layout";
import { Loaded } from "../Loaded";
import { inProject } from "../params";
import { ShownOnce } from "../secrets";
import { refetch, useApiQuery } from "../queries";
import { api } from "../session";

const inWebhook = (webhook_id: string) => ({ params: { path: { webhook_id } } });

export function Webhooks({ projectId }: { projectId: string }) {
  const path = "/api/projects/{project_id}/webhooks";
  const webhooks = useApiQuery(path, inProject(projectId), {
    refetchInterval: ({ state }) => !!state.data?.length && 10_000,
  });
  const [issued, setIssued] = useState<Schemas["IssuedWebhook"]>();

  async function create(field: (name: string) => string) {
    setIssued(await body(api.POST(path, { ...inProject(projectId), body: { url: field("url") } })));
    refetch(path);
  }
  const test = (id: string) =>
    api.POST("/api/webhooks/{webhook_id}/test", inWebhook(id)).then(() => refetch(path));
  const remove = (id: string) =>
    api.DELETE("/api/webhooks/{webhook_id}", inWebhook(id)).then(() => refetch(path));

  const button = (
    <DialogButton button="Add webhook" title="Add a webhook" action="Add" onSubmit={create}>
      <label>
        URL
        <input name="url" type="url" placeholder="https://" required />
      </label>
    </DialogButton>
  );
  return (
    <Section title="Webhooks" actions={button}>
      <p class="muted">Each URL gets a signed POST when a video has finished or failed.</p>
      <Loaded from={webhooks}>
        {(list) => (
          <>
            {issued && list.some(({ id }) => id === issued.id) && (
              <ShownOnce label="Signing secret" text={issued.secret} />
            )}
            <ul class="rows">
              {list.map(({ id, url, deliveries }) => (
                <li key={id}>
                  <div>
                    <div>{url}</div>
                    <LatestDelivery delivery={deliveries[0]} />
                  </div>
                  <div class="inline">
                    <Form action="Send a test" onSubmit={() => test(id)} />
                  </div>
                  <DialogButton
                    button="Delete"
                    variant="quiet danger"
                    title="Delete this webhook?"
                    action="Delete"
                    onSubmit={() => remove(id)}
                  >
                    <p>Nothing more is sent to {url}.</p>
                  </DialogButton>
                </li>
              ))}
            </ul>
          </>
        )}
      </Loaded>
    </Section>
  );
}

function LatestDelivery({ delivery }: { delivery?: Schemas["DeliveryView"] }) {
  if (!delivery) return <div class="muted">Nothing has been sent yet.</div>;
  const { type, created_at, delivered_at, error } = delivery;
  return (
    <div class={error ? "problem" : "muted"}>
      {type}, {formatDateTime(created_at)}: {error ?? (delivered_at ? "delivered" : "on its way")}
    </div>
  );
}
