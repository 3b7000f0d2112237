import { QueryClientProvider } from "@tanstack/preact-query";
import { type ComponentChildren, render } from "preact";
import { Route, Router, Switch, useLocation } from "wouter-preact";
import { useHashLocation } from "wouter-preact/use-hash-location";
import "../ui/theme.css";
import "./console.css";
import { Failures, useFailures } from "./Failures";
import { Problem } from "./Loaded";
import { OwnWork } from "./people/AssignedWork";
import { ProjectPage } from "./project/ProjectPage";
import { Projects } from "./Projects";
import { ReviewerHome } from "./review/Home";
import { ReviewPage } from "./review/ReviewPage";
import { queryClient, useApiQuery } from "./queries";
import { api, setToken, token } from "./session";
import { SignIn } from "./SignIn";
import { Team } from "./Team";
import { Tokens } from "./Tokens";
import { VideoPage } from "./video/VideoPage";

function TopBar({ children }: { children?: ComponentChildren }) {
  const caller = useApiQuery("/api/sessions/current").data;
  const signOut = () => api.DELETE("/api/sessions/current").finally(() => setToken(null));
  return (
    <nav class="top" aria-label="Main">
      <a class="brand" href="#/">
        <img src="/static/icon.svg" alt="" />
        keytrack
      </a>
      {children}
      <span class="muted">{caller?.name}</span>
      <button class="quiet" onClick={signOut}>
        Sign out
      </button>
    </nav>
  );
}

function OperatorPages() {
  const failures = useFailures();
  return (
    <>
      <TopBar>
        {!!failures.data?.length && (
          <a class="problem" href="#/failures">
            Failures ({failures.data.length})
          </a>
        )}
        <a href="#/">Projects</a>
        <a href="#/team">Team</a>
        <a href="#/tokens">API tokens</a>
        <a href="/docs">API</a>
      </TopBar>
      <main>
        <Switch>
          <Route path="/projects/:id/:tab?">
            {({ id, tab = "" }) => <ProjectPage key={id} id={id} tab={tab} />}
          </Route>
          <Route path="/videos/:id">{({ id }) => <VideoPage key={id} id={id} />}</Route>
          <Route path="/team" component={Team} />
          <Route path="/tokens" component={Tokens} />
          <Route path="/failures">
            <Failures failures={failures} />
          </Route>
          <Route>
            <OwnWork />
            <Projects />
          </Route>
        </Switch>
      </main>
    </>
  );
}

function ReviewerPages() {
  return (
    <Switch>
      <Route path="/videos/:id">{({ id }) => <ReviewPage key={id} id={id} frame={0} back="#/" />}</Route>
      <Route>
        <TopBar />
        <main>
          <OwnWork />
          <ReviewerHome />
        </main>
      </Route>
    </Switch>
  );
}

function SignedIn() {
  const { data: caller, failureReason } = useApiQuery("/api/sessions/current");
  if (!caller)
    return (
      <main>
        <Problem text={failureReason?.message} />
      </main>
    );
  const isOperator = caller.role === "operator";
  return (
    <Switch>
      <Route path="/videos/:id/review/:frame?">
        {({ id, frame }) => (
          <ReviewPage
            key={id}
            id={id}
            frame={Number(frame) || 0}
            back={isOperator ? `#/videos/${id}` : "#/"}
          />
        )}
      </Route>
      <Route component={isOperator ? OperatorPages : ReviewerPages} />
    </Switch>
  );
}

function App() {
  // A one-time link is "#setup=SECRET" or "#join=SECRET".
  const [path] = useLocation();
  const link = new URLSearchParams(path.slice(1));
  const setup = link.get("setup") ?? link.get("join") ?? undefined;
  return setup || !token.value ? (
    <SignIn setup={setup} invited={link.has("join")} />
  ) : (
    <SignedIn key={token.value} />
  );
}

// Routes are in the URL's fragment, so links are plain <a href="#/…">, and the server has one page to serve.
render(
  <QueryClientProvider client={queryClient}>
    <Router hook={useHashLocation}>
      <App />
    </Router>
  </QueryClientProvider>,
  document.body,
);
