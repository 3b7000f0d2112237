import { signal } from "@preact/signals";
import { render } from "preact";
import "../ui/theme.css";
import "./console.css";
import { Failures, useFailures } from "./Failures";
import { ProjectPage } from "./project/ProjectPage";
import { Projects } from "./Projects";
import { api, setToken, token } from "./session";
import { SignIn } from "./SignIn";
import { Tokens } from "./Tokens";
import { VideoPage } from "./video/VideoPage";

const hash = signal(location.hash);
addEventListener("hashchange", () => (hash.value = location.hash));

function Console() {
  const failures = useFailures();
  const [, page, id = "", tab = ""] = hash.value.split("/");
  const signOut = () => api.DELETE("/api/sessions/current").finally(() => setToken(null));
  return (
    <>
      <nav class="top" aria-label="Main">
        <a class="brand" href="#/">
          <img src="/static/icon.svg" alt="" />
          keytrack
        </a>
        {!!failures.value?.length && (
          <a class="problem" href="#/failures">
            Failures ({failures.value.length})
          </a>
        )}
        <a href="#/">Projects</a>
        <a href="#/tokens">API tokens</a>
        <button class="quiet" onClick={signOut}>
          Sign out
        </button>
      </nav>
      <main key={`${page}/${id}`}>
        {page === "projects" ? (
          <ProjectPage id={id} tab={tab} />
        ) : page === "videos" ? (
          <VideoPage id={id} />
        ) : page === "tokens" ? (
          <Tokens />
        ) : page === "failures" ? (
          <Failures failures={failures} />
        ) : (
          <Projects />
        )}
      </main>
    </>
  );
}

function App() {
  const setup = new URLSearchParams(hash.value.slice(1)).get("setup") ?? undefined;
  return setup || !token.value ? <SignIn setup={setup} /> : <Console />;
}

render(<App />, document.body);
