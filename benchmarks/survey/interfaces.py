"""The four interfaces. Each runs a feature, and returns its longest wait without output and its memory."""

import json
import os
import pty
import shlex
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

import httpx
from playwright.sync_api import BrowserContext

from benchmarks.resources import measuring
from keytrack.client import Client
from tests.review.page import ReviewPage
from tests.support.server import KEYTRACK, Server

INTERFACES = ("rest", "client", "command", "browser")


class ClientCost(NamedTuple):
    silence: float  # Seconds.
    megabytes: float = 0


@dataclass
class Session:
    """One interface's session with the server. Steps can name its attributes, as in `{n}` or `{video}`."""

    server: Server
    folder: Path
    scale: int
    n: int  # From 0 to 3, so that each interface changes things of its own.
    browsing: BrowserContext
    webhook: str

    def __getitem__(self, name: str) -> object:
        return getattr(self, name)

    @cached_property
    def http(self) -> httpx.Client:
        return self.server.operator()

    @cached_property
    def python(self) -> Client:
        return Client(self.server.url, self.server.token)

    @cached_property
    def video(self) -> str:
        """The one that this interface added."""
        return next(v["id"] for v in self.call("GET projects/own{n}/videos") if v["name"] == "clip.mp4")

    @property
    def parts(self) -> str:
        return " ".join(f"parts/{file.name}:{file.stem}" for file in (self.folder / "parts").iterdir())

    def call(self, line: str, body: object = None, **more: Any) -> Any:
        method, path = line.format_map(self).split()
        reply = self.http.request(method, f"/api/{path}", json=body, **more)
        assert reply.is_success, (line, reply.text)
        # Parsing a download would delay this process's probe of the server, which counts as silence.
        is_view = "json" in reply.headers.get("content-type", "") and not path.endswith("/file")
        return reply.json() if reply.content and is_view else reply.content

    def follow(self, line: str, kind: str, body: object = None, file: str | None = None) -> dict:
        """Begins long work, and waits until it is ready."""
        view = self.call(line, body, content=file and (self.folder / file).open("rb"))
        while view["state"] != "ready":
            assert not view["error"], view
            view = self.call(f"GET {kind}/{view['id']}?wait=60")
        return view


@contextmanager
def _replies(http: httpx.Client) -> Iterator[list[float]]:
    """The seconds to each reply, but for those that were asked to be held, and uploads."""
    seconds, sent = [0.0], [0.0]

    def answered(reply: httpx.Response) -> None:
        request = reply.request
        if not float(request.url.params.get("wait", 0)) and isinstance(request.stream, httpx.ByteStream):
            seconds.append(time.perf_counter() - sent[-1])

    http.event_hooks = {"request": [lambda _: sent.append(time.perf_counter())], "response": [answered]}
    yield seconds


def rest(session: Session, step: str | tuple | Callable[[Session], object]) -> ClientCost:
    """`step` is a method and path, a tuple of that and a body, or a function."""
    with _replies(session.http) as seconds:
        step(session) if callable(step) else session.call(*([step] if isinstance(step, str) else step))
    return ClientCost(max(seconds))


def client(session: Session, step: Callable[[Client, Session], object]) -> ClientCost:
    with _replies(session.python._http) as seconds:
        step(session.python, session)
    return ClientCost(max(seconds))


def command(session: Session, line: str) -> ClientCost:
    """Runs it on a terminal. Any output counts as a sign of progress."""
    words = shlex.split(line.format_map(session))
    ours, theirs = pty.openpty()
    ends = {"stdin": subprocess.DEVNULL, "stdout": theirs, "stderr": theirs}
    env = os.environ | {"TERM": "xterm", "KEYTRACK_DATA": "data"}
    signs, text = [time.perf_counter()], b""
    with subprocess.Popen([KEYTRACK, *words], cwd=session.folder, env=env, **ends) as process:
        os.close(theirs)
        with measuring(process.pid) as cost, os.fdopen(ours, "rb", 0) as terminal, suppress(OSError):
            while printed := terminal.read(2**16):
                signs.append(time.perf_counter())
                text = (text + printed)[-2000:]
    assert process.returncode == 0, (line, text.decode(errors="replace"))
    signs.append(time.perf_counter())
    return ClientCost(max(later - earlier for earlier, later in pairwise(signs)), cost.megabytes)


def browser(session: Session, script: str) -> ClientCost:
    """An address, then steps, separated by ` | `. A step is a method of `_BrowserSteps` and its arguments."""
    address, *steps = script.format_map(session).split(" | ")
    with session.browsing.new_page() as page:
        person = _BrowserSteps(page, 160, 96)
        person.folder = session.folder
        page.set_default_timeout(30_000)
        page.goto(session.server.url + address)
        for step in steps:
            verb, *words = shlex.split(step)
            getattr(person, verb)(*words)
        return ClientCost(*page.evaluate("survey.cost()"))


class _BrowserSteps(ReviewPage):
    """Finds elements by CSS, since finding them by role blocks the page when it has many rows."""

    folder: Path

    def _find(self, selector: str):
        return self.page.locator("dialog[open]").or_(self.page.locator("body")).last.locator(selector).first

    def settle(self) -> None:
        self.page.wait_for_function("() => survey.settled() && !document.querySelector('[aria-busy=true]')")

    def see(self, text: str) -> None:
        self.page.locator(f":text({json.dumps(text)})").first.wait_for()

    def push(self, *buttons: str) -> None:
        for name in buttons:
            self._find(f"button:text-is({json.dumps(name)}):enabled").click()

    def choose(self, field: str, value: str) -> None:
        self._find(f"select[name='{field}'], select[aria-label='{field}']").select_option(value)

    def type(self, field: str, text: str) -> None:
        self._find(f"[name={field}]").fill(text)

    def tick(self, field: str) -> None:
        self._find(f"[name={field}]").check()

    def give(self, file: str) -> None:
        self._find("input[type=file]").set_input_files(self.folder / file)

    def save(self, button: str) -> None:
        with self.page.expect_download() as download:
            self.push(button)
        assert download.value.path().stat().st_size

    def add_object(self) -> None:
        """Draws a new object, and waits for its path."""
        self.set_guided(False)
        self.draw((100, 60, 130, 90))
        self.expect_saved()
        self.expect_paths()
