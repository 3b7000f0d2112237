import "../ui/theme.css";
import { effect, signal } from "@preact/signals";
import { type ComponentChild, render } from "preact";
import { messageOf } from "../api/client";
import { storage } from "../api/storage";
import { SignIn } from "./dialogs/SignIn";
import { Editor } from "./editor";
import { Page } from "./Page";
import { enter } from "./sync/entry";
import { Player } from "./video/player";

const LAST_INSTRUCTIONS = "keytrack.instructions";

function Message({ title, text, retry }: { title: string; text: string; retry: string }) {
  return (
    <main class="message card">
      <h1>{title}</h1>
      <p class="muted">{text}</p>
      <button onClick={() => location.reload()}>{retry}</button>
    </main>
  );
}

const content = signal<ComponentChild>(<p class="message muted">Opening…</p>);

function fail(error: unknown): void {
  content.value = <Message title="The job cannot be opened" text={messageOf(error)} retry="Try again" />;
}

async function open(): Promise<void> {
  const { api, job } = await enter();
  if (!job) {
    content.value = (
      <Message title="No jobs are left" text="Thank you. More may come later." retry="Look again" />
    );
    return;
  }
  const editor = new Editor(api, job, await Player.open(await api.blob(job.media_url), job.rate, job.frames));
  // A worker is shown the instructions once, and again when they change.
  const brief = JSON.stringify([
    job.instructions,
    job.examples.map(({ caption }) => caption),
    job.labels,
    job.scope,
  ]);
  if (!job.place && storage.get(LAST_INSTRUCTIONS) !== brief) {
    editor.sheet.value = "instructions";
    storage.set(LAST_INSTRUCTIONS, brief);
  }
  content.value = <Page editor={editor} />;
  effect(() => void (editor.player.failure.value && fail(editor.player.failure.value)));
}

function App() {
  return (
    <>
      {content.value}
      <SignIn />
    </>
  );
}

addEventListener("hashchange", () => location.reload());
render(<App />, document.body);
open().catch(fail);
