import { formatDateTime } from "../ui/format";
import { AsyncButton } from "./forms";
import { Section } from "./layout";
import { Loaded } from "./Loaded";
import { refetch, useApiQuery } from "./queries";
import { api } from "./session";

export function useFailures() {
  return useApiQuery("/api/failures", {}, { refetchInterval: 10_000 });
}

export function Failures({ failures }: { failures: ReturnType<typeof useFailures> }) {
  const retry = (failure_id: string) =>
    api
      .POST("/api/failures/{failure_id}/retry", { params: { path: { failure_id } } })
      .then(() => refetch("/api/failures"));
  return (
    <Section title="Failures" isPage>
      <Loaded from={failures}>
        {(list) => (
          <ul class="rows">
            {list.map(({ id, about, error, failed_at }) => (
              <li key={id}>
                <div>
                  <div class="problem">{error}</div>
                  <div class="muted">
                    {about}, {formatDateTime(failed_at)}
                  </div>
                </div>
                <AsyncButton onClick={() => retry(id)}>Retry</AsyncButton>
              </li>
            ))}
            {!list.length && <li class="muted">Nothing has failed.</li>}
          </ul>
        )}
      </Loaded>
    </Section>
  );
}
