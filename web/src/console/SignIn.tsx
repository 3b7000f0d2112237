import { body } from "../api/client";
import { Form } from "../ui/Form";
import { anonymous, setToken } from "./session";

/**
 * The sign-in form. With `setup`, the secret of a one-time link, it creates an account: a team member's if
 * `invited`, and otherwise the first operator's.
 */
export function SignIn({ setup, invited }: { setup?: string; invited: boolean }) {
  async function submit(field: (name: string) => string) {
    const person = { name: field("name"), password: field("password") };
    const session = await body(
      setup
        ? anonymous.POST(invited ? "/api/team" : "/api/setup", { body: { ...person, secret: setup } })
        : anonymous.POST("/api/sessions", { body: person }),
    );
    setToken(session.token);
    if (setup) location.replace("#/");
  }

  return (
    <main class="sign-in card">
      <h1>{setup ? "Welcome to keytrack" : "Sign in to keytrack"}</h1>
      <Form action={invited ? "Join" : setup ? "Create operator" : "Sign in"} onSubmit={submit}>
        <p class="muted">
          {setup
            ? `Choose the name and password with which you will ${invited ? "sign in" : "run it"}.`
            : "No password, or lost it? Run “keytrack link” on the server."}
        </p>
        <label>
          Name
          <input name="name" required autocomplete="username" autofocus />
        </label>
        <label>
          Password
          <input
            name="password"
            type="password"
            required
            minLength={setup ? 8 : undefined}
            autocomplete={setup ? "new-password" : "current-password"}
          />
        </label>
      </Form>
    </main>
  );
}
