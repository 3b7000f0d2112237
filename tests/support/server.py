"""keytrack as its users start it: real processes on a free port."""

import os
import re
import signal
import ssl
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager
from functools import cached_property
from pathlib import Path

import httpx

from tests.support.backends import RABBITMQ, postgres_database, rabbit_prefix
from tests.support.ports import free_port

KEYTRACK = str(Path(sys.executable).with_name("keytrack"))
NAME, PASSWORD = "admin", "a long passphrase"
PATIENCE = 300  # The very first start compiles the tracker's kernels.
# For httpx clients of loopback servers. An empty TLS context saves loading every root certificate.
PLAIN_HTTP = {"trust_env": False, "verify": ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)}


def eventually(check, seconds=PATIENCE):
    """Calls `check` until its result is true, and returns that."""
    deadline = time.monotonic() + seconds
    while not (result := check()):
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.05)
    return result


class Process:
    def __init__(self, log, arguments, env, program=KEYTRACK):
        self.log, self._arguments = log, [program, *map(str, arguments)]
        self._env = os.environ | env
        self.start()

    def start(self, *more):
        with self.log.open("w") as output:
            self.popen = subprocess.Popen(
                [*self._arguments, *more], env=self._env, stdout=output, stderr=output
            )

    def beside(self, *arguments):
        """Runs another keytrack command with this process's settings, and returns its output."""
        return subprocess.check_output([KEYTRACK, *map(str, arguments)], env=self._env, text=True)

    def printed(self, pattern):
        """Waits for the pattern in its log, and returns the match."""

        def look():
            assert self.popen.poll() is None, self.log.read_text()
            return re.search(pattern, self.log.read_text())

        return eventually(look)[0]

    def stop(self, how=signal.SIGTERM):
        self.popen.send_signal(how)
        try:
            return self.popen.wait(30)
        finally:
            self.popen.kill()


class Server:
    """A running keytrack. `processes` maps service names to processes; under `serve` there is only `api`."""

    def __init__(self, processes, port=None):
        self.processes = processes
        self._printed = processes["api"].printed(r'https?://[^\s"]+(?=[\n"])')
        self.url = f"http://127.0.0.1:{port}" if port else re.match(r"http://[^/]+", self._printed)[0]
        self.token = None

    @cached_property
    def link(self):
        """The one-time link that it printed, or else that `keytrack link` makes."""
        if "#" in self._printed:
            return self._printed
        return f"{self.url}/#{self.processes['api'].beside('link').strip().split('#')[1]}"

    def client(self, token=None):
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        return httpx.Client(base_url=self.url, headers=headers, timeout=PATIENCE, **PLAIN_HTTP)

    def operator(self):
        """A client for the operator, who is created on first use."""
        if self.token is None:
            setup = {"secret": self.link.split("setup=")[1], "name": NAME, "password": PASSWORD}
            self.token = self.client().post("/api/setup", json=setup).raise_for_status().json()["token"]
        return self.client(self.token)

    def add_operator(self, name):
        """The token of another operator."""
        with self.operator() as first:
            secret = first.post("/api/team/invitations", json={"role": "operator"}).json()["secret"]
            person = {"secret": secret, "name": name, "password": PASSWORD}
            return first.post("/api/team", json=person).raise_for_status().json()["token"]

    def wait_until_ready(self):
        with self.client() as client:
            eventually(lambda: client.get("/readyz").is_success)

    def kill(self, name="api"):
        self.processes[name].stop(signal.SIGKILL)

    def restart(self, name="api"):
        """Starts a killed process on the same port and data, and again whenever it exits before it is up."""
        process = self.processes[name]

        def is_up():
            if process.popen.poll() is not None:
                process.start("--port", self.url.rsplit(":", 1)[1])
            return re.search("is running|http://", process.log.read_text())

        eventually(is_up)


@contextmanager
def running(folder, deployment="serve", command=("serve",), env=None, backup=None):
    """`deployment` is `serve`, or `services` for four processes on PostgreSQL and RabbitMQ."""
    folder.mkdir(parents=True, exist_ok=True)
    env = {
        "KEYTRACK_DATA": str(folder / "data"),
        "KEYTRACK_PORT": "0",
        "KEYTRACK_MODELS": "off",
        **(env or {}),
    }
    port = None
    if "KEYTRACK_PUBLIC_URL" in env:  # Then the server does not print where it listens.
        port = env["KEYTRACK_PORT"] = str(free_port())
    commands = {"api": command}
    with ExitStack() as stack:
        if deployment == "services":
            env["KEYTRACK_DATABASE_URL"] = stack.enter_context(postgres_database())
            env["KEYTRACK_QUEUE_PREFIX"] = stack.enter_context(rabbit_prefix())
            env["KEYTRACK_BROKER_URL"] = RABBITMQ
            commands = {name: ("run", name) for name in ("api", "tracker", "turk", "stitcher")}
        if backup:
            subprocess.run(
                [KEYTRACK, "restore", backup], env=os.environ | env, check=True, capture_output=True
            )
        processes = {}
        for name, arguments in commands.items():
            processes[name] = Process(folder / f"{name}.log", arguments, env)
            stack.callback(processes[name].stop)
        yield Server(processes, port)


def upload(operator, file, project=None, publish=True, **options):
    """Adds a video to a new project, published without gold. Returns the ready video and its segments."""
    project = {
        "name": "Test",
        "labels": [{"name": "Person"}],
        "crowd": {"budget_cents": 100_000},
        **(project or {}),
    }
    project_id = operator.post("/api/projects", json=project).raise_for_status().json()["id"]
    reply = operator.post(
        f"/api/projects/{project_id}/videos", params={"name": file.name, **options}, content=file.read_bytes()
    )
    url = f"/api/videos/{reply.raise_for_status().json()['id']}"
    video = eventually(
        lambda: (v := operator.get(url, params={"wait": 10}).json())["state"] in ("ready", "failed") and v
    )
    assert video["state"] == "ready", video["error"]
    if publish:
        everything = {"action": "publish", "without_gold": True}
        operator.post(f"/api/projects/{project_id}/publication", json=everything).raise_for_status()
    return video, operator.get(f"{url}/segments").json()


def import_file(operator, video, name, content, use):
    """Imports annotations into a video, and waits until they have been read."""
    url, options = f"/api/videos/{video['id']}/imports", {"name": name, "use": use}
    url = operator.post(url, params=options, content=content).raise_for_status().headers["location"]
    view = eventually(
        lambda: (v := operator.get(url, params={"wait": 10}).json())["state"] != "reading" and v
    )
    assert view["state"] == "ready", view["error"]


def annotate(worker, job, tracks):
    url = f"/api/jobs/{job['id']}"
    worker.patch(f"{url}/tracks", json={"revision": 0, "put": tracks}).raise_for_status()
    paths = eventually(lambda: not (p := worker.get(f"{url}/paths?wait=30").json())["pending"] and p)
    worker.post(f"{url}/submission", json={"revision": 1, "paths": paths["current"]}).raise_for_status()
    assert worker.get(f"{url}?wait=60").json()["state"] == "accepted"
