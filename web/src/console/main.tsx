import { signal } from "@preact/signals";
import { type ComponentChildren, render } from "preact";
import "../ui/theme.css";
import "./console.css";
import { body } from "../api/client";
import { Failures, useFailures } from "./Failures";
import { Problem, useLoading } from "./loading";
import { ProjectPage } from "./project/ProjectPage";
import { Projects } from "./Projects";
import { ReviewerHome } from "./review/Home";
import { ReviewPage } from "./review/ReviewPage";
import { api, setToken, token } from "./session";
import { SignIn } from "./SignIn";
import { Team } from "./Team";
import { Tokens } from "./Tokens";
import { VideoPage } from "./video/VideoPage";

const hash = signal(location.hash);
addEventListener("hashchange", () => (hash.value = location.hash));

function Top({ children }: { children?: ComponentChildren }) {
  const signOut = () => api.DELETE("/api/sessions/current").finally(() => setToken(null));
  return (
    <nav class="top" aria-label="Main">
      <a class="brand" href="#/">
        <img src="/static/icon.svg" alt="" />
        keytrack
      </a>
      {children}
      <button class="quiet" onClick={signOut}>
        Sign out
      </button>
    </nav>
  );
}

function Console() {
  const failures = useFailures();
  const [, page, id = "", tab = ""] = hash.value.split("/");
  return (
    <>
      <Top>
        {!!failures.value?.length && (
          <a class="problem" href="#/failures">
            Failures ({failures.value.length})
          </a>
        )}
        <a href="#/">Projects</a>
        <a href="#/team">Team</a>
        <a href="#/tokens">API tokens</a>
      </Top>
      <main key={`${page}/${id}`}>
        {page === "projects" ? (
          <ProjectPage id={id} tab={tab} />
        ) : page === "videos" ? (
          <VideoPage id={id} />
        ) : page === "team" ? (
          <Team />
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

function SignedIn() {
  const { value: caller, problem } = useLoading(() => body(api.GET("/api/sessions/current")));
  const [, page, id = "", tab, frame] = hash.value.split("/");
  if (!caller)
    return (
      <main>
        <Problem text={problem} />
      </main>
    );
  const isOperator = caller.role === "operator";
  if (page === "videos" && (tab === "review" || !isOperator))
    return (
      <ReviewPage key={id} id={id} frame={Number(frame) || 0} back={isOperator ? `#/videos/${id}` : "#/"} />
    );
  return isOperator ? (
    <Console />
  ) : (
    <>
      <Top />
      <main>
        <ReviewerHome />
      </main>
    </>
  );
}

function App() {
  const link = new URLSearchParams(hash.value.slice(1));
  const setup = link.get("setup") ?? link.get("join") ?? undefined;
  return setup || !token.value ? (
    <SignIn setup={setup} invited={link.has("join")} />
  ) : (
    <SignedIn key={token.value} />
  );
}

render(<App />, document.body);
