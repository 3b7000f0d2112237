import "../ui/theme.css";
import { effect, signal } from "@preact/signals";
import { type ComponentChild, render } from "preact";
import { type Api, errorMessage, isRefusal } from "../api/client";
import { storage } from "../api/storage";
import { Earnings } from "./crowd/Earnings";
import { noJobMessage } from "./crowd/noJob";
import { Preview } from "./crowd/Preview";
import { SignIn } from "./dialogs/SignIn";
import { Editor } from "./editor";
import type { Job } from "./model/types";
import { Page } from "./Page";
import { Account } from "./people/Account";
import { CommentsOnEarlierWork } from "./people/CommentPanel";
import { watchAccess } from "./people/watchAccess";
import { address, followAddress, removeFromAddress, switchToCurrentJob } from "./sync/address";
import { previewOf, signInPrompt, signIn, takeJob } from "./sync/session";
import { Player } from "./video/player";
import "./crowd/crowd.css";

const LAST_INSTRUCTIONS = "keytrack.instructions";
const LEAST_SCREEN_WIDTH = 1024;

const content = signal<ComponentChild>(<Opening />);

function Opening() {
  return signInPrompt.value ? null : <p class="message muted">Opening…</p>;
}

function showMessage(title: string, text: string, api?: Api): void {
  content.value = (
    <main class="message card">
      <h1>{title}</h1>
      <p class="muted">{text}</p>
      {api && !address.segment && <Earnings api={api} />}
      {api && !address.segment && <CommentsOnEarlierWork api={api} />}
      {!address.signedOut && (
        <button onClick={address.job ? switchToCurrentJob : () => location.reload()}>Try again</button>
      )}
      <Account />
    </main>
  );
}

function fail(error: unknown, api?: Api): void {
  showMessage(isRefusal(error) ? "You have no access" : "The job cannot be opened", errorMessage(error), api);
}

/** A worker is shown the instructions once, and again when they change. */
function instructionsAreNew(job: Job): boolean {
  const fingerprint = JSON.stringify([
    job.instructions,
    job.examples.map(({ caption }) => caption),
    job.labels,
    job.scope,
    job.rates,
  ]);
  const seen = storage.get(LAST_INSTRUCTIONS) === fingerprint;
  storage.set(LAST_INSTRUCTIONS, fingerprint);
  return !seen;
}

async function edit(api: Api): Promise<void> {
  const job = await takeJob(api);
  if (typeof job === "string") return showMessage(...noJobMessage(job, !!address.listing), api);
  const player = await Player.open(await api.blob(job.media_url), job.rate, job.frames);
  const editor = new Editor(api, job, player);
  if (!job.place && !job.answer && job.state === "leased" && instructionsAreNew(job)) {
    editor.dialog.value = "instructions";
  }
  content.value = <Page editor={editor} />;
  effect(() => void (player.failure.value && fail(player.failure.value)));
  editor.comments.start();
  if (!job.place) watchAccess(editor);
  await editor.start(address.frame);
  if (address.frame !== null) removeFromAddress("frame");
}

async function open(): Promise<void> {
  // Before a job is taken, so that none is held by someone who cannot do it.
  if (!matchMedia("(any-pointer: fine)").matches && screen.width < LEAST_SCREEN_WIDTH)
    return showMessage(
      "Open this link on a computer",
      "Drawing boxes needs a mouse, a keyboard and a larger screen.",
    );
  if (address.signedOut) showMessage("You are signed out", "Open your personal link to sign in again.");
  else if (address.listing && !address.claim)
    content.value = <Preview preview={await previewOf(address.listing)} />;
  else {
    const api = await signIn();
    await edit(api).catch((error) => fail(error, api));
  }
}

function App() {
  return (
    <>
      {content.value}
      <SignIn />
    </>
  );
}

followAddress();
render(<App />, document.body);
open().catch(fail);
