import { Dialog } from "../../ui/Dialog";
import { Form } from "../../ui/Form";
import { signInPrompt } from "../sync/session";

export function SignIn() {
  if (!signInPrompt.value) return null;
  const { kind, answer } = signInPrompt.value;
  return kind === "name" ? (
    <Dialog title="Welcome">
      <Form action="Start" onSubmit={answer}>
        <p class="muted">You will put boxes on the objects in a short video. A guide takes you through it.</p>
        <label>
          Your name
          <input name="name" required maxLength={100} autocomplete="name" />
        </label>
        <p class="muted">If you have worked here before, open your personal link instead.</p>
      </Form>
    </Dialog>
  ) : (
    <Dialog title="Sign in">
      <Form action="Sign in" onSubmit={answer}>
        <p class="muted">Any work on this page is kept, and is saved once you have signed in.</p>
        <label>
          Name
          <input name="name" required autocomplete="username" />
        </label>
        <label>
          Password
          <input name="password" type="password" required autocomplete="current-password" />
        </label>
      </Form>
    </Dialog>
  );
}
