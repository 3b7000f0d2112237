import { useRef } from "preact/hooks";
import { useMediaUrl } from "../../api/useMediaUrl";
import { DialogButton } from "../forms";
import { Section } from "../layout";
import { Loaded } from "../Loaded";
import { inProject } from "../params";
import { refetch, useApiQuery } from "../queries";
import { api } from "../session";

export function Examples({ projectId }: { projectId: string }) {
  const path = "/api/projects/{project_id}/examples";
  const examples = useApiQuery(path, inProject(projectId));
  const picker = useRef<HTMLInputElement>(null);

  async function add(field: (name: string) => string) {
    const file = picker.current!.files![0]!;
    await api.POST(path, {
      params: { path: { project_id: projectId }, query: { caption: field("caption") } },
      headers: { "Content-Type": file.type },
      body: file.name,
      bodySerializer: () => file,
    });
    refetch(path);
  }
  const remove = (example_id: string) =>
    api.DELETE("/api/examples/{example_id}", { params: { path: { example_id } } }).then(() => refetch(path));

  const button = (
    <DialogButton button="Add picture" title="Add an example picture" action="Add" onSubmit={add}>
      <label>
        Picture, up to 8 MB
        <input ref={picker} type="file" required accept="image/png,image/jpeg,image/webp,image/gif" />
      </label>
      <label>
        Caption
        <input name="caption" />
      </label>
    </DialogButton>
  );
  return (
    <Section title="Example pictures" actions={button}>
      <Loaded from={examples}>
        {(list) => (
          <ul class="rows">
            {list.map(({ id, url, caption }) => (
              <li key={id}>
                <span class="line">
                  <Thumbnail url={url} />
                  {caption}
                </span>
                <DialogButton
                  button="Remove"
                  variant="quiet danger"
                  title="Remove this picture?"
                  action="Remove"
                  onSubmit={() => remove(id)}
                />
              </li>
            ))}
            {!list.length && (
              <li class="muted">Workers see these beside the instructions. Show a good box and a bad one.</li>
            )}
          </ul>
        )}
      </Loaded>
    </Section>
  );
}

function Thumbnail({ url }: { url: string }) {
  return <img class="thumbnail" src={useMediaUrl(api, url)} alt="" />;
}
