import { body } from "../api/client";
import { DialogButton } from "./forms";
import { Section } from "./layout";
import { Loaded } from "./Loaded";
import { Picture } from "./Picture";
import { splitList } from "./project/Labels";
import { useApiQuery } from "./queries";
import { api } from "./session";

async function create(field: (name: string) => string) {
  const labels = splitList(field("labels")).map((name) => ({ name }));
  const project = await body(api.POST("/api/projects", { body: { name: field("name"), labels } }));
  location.hash = `#/projects/${project.id}`;
}

export function Projects() {
  const projects = useApiQuery("/api/projects");
  const button = (
    <DialogButton
      button="New project"
      variant="primary"
      title="New project"
      action="Create"
      onSubmit={create}
    >
      <label>
        Name
        <input name="name" required />
      </label>
      <label>
        Labels, with commas between them
        <input name="labels" required placeholder="Person, Car, Bicycle" />
      </label>
    </DialogButton>
  );
  return (
    <Section title="Projects" isPage actions={button}>
      <Loaded from={projects}>
        {(list) => (
          <ul class="rows">
            {list.map((project) => (
              <li key={project.id}>
                <a class="line" href={`#/projects/${project.id}`}>
                  <Picture url={project.picture_url} />
                  {project.name}
                </a>
                <span class="muted">{project.labels.map((label) => label.name).join(", ")}</span>
              </li>
            ))}
            {!list.length && <li class="muted">A project holds labels and videos. Create the first one.</li>}
          </ul>
        )}
      </Loaded>
    </Section>
  );
}
