"""A simulated worker's requests to a running server. The fault test and the benchmarks share it."""

import asyncio
import time
from contextlib import suppress
from dataclasses import dataclass, replace

import httpx

RETRY_FOR_SECONDS = 900


def connect(server):
    """An HTTP client for any number of callers at once. Use as `async with`."""
    limits = httpx.Limits(max_connections=None, keepalive_expiry=1)
    return httpx.AsyncClient(base_url=server.url, timeout=300, limits=limits, trust_env=False)


async def until(look, done=bool, pause=0.5, seconds=RETRY_FOR_SECONDS):
    """Awaits `look()` until its result is `done`, and returns that. A long poll needs no `pause`."""
    deadline = time.monotonic() + seconds
    while not done(found := await look()):
        assert time.monotonic() < deadline, f"timed out at {found}"
        await asyncio.sleep(pause)
    return found


@dataclass(frozen=True)
class Api:
    """One caller of the REST API. Paths are relative to `/api/`.

    As the editor does, it repeats a request after a broken connection, a 429 or a 503. Any other error
    status raises `httpx.HTTPStatusError`.
    """

    http: httpx.AsyncClient
    token: str = ""
    retry_pause: float = 2  # Seconds.

    def with_token(self, token):
        return replace(self, token=token)

    async def send(self, method, path, **options):
        """The response. `options` are those of httpx."""
        headers = {"Authorization": f"Bearer {self.token}"} if self.token else {}
        deadline = time.monotonic() + RETRY_FOR_SECONDS
        while time.monotonic() < deadline:
            with suppress(httpx.TransportError):
                reply = await self.http.request(method, f"/api/{path}", headers=headers, **options)
                if not reply.is_error:
                    return reply
                if reply.status_code not in (429, 503):
                    problem = f"{method} {path}: {reply.text}"
                    raise httpx.HTTPStatusError(problem, request=reply.request, response=reply)
            await asyncio.sleep(self.retry_pause)
        raise TimeoutError(f"{method} {path} was not answered")

    async def __call__(self, method, path, **body):
        """The parsed reply, or None if it is empty."""
        reply = await self.send(method, path, json=body if method != "GET" else None)
        return reply.json() if reply.content else None

    async def join(self, invitation, name):
        """A new worker's `Api`."""
        return self.with_token((await self("POST", "workers", invitation=invitation, name=name))["token"])

    async def upload(self, project_id, file, **options):
        """Adds a video, and returns it once it is ready. `options` are the upload's query."""
        url, options = f"projects/{project_id}/videos", {"name": file.name, **options}
        video = (await self.send("POST", url, params=options, content=file.read_bytes())).json()
        return await self.wait_until_ready(f"videos/{video['id']}")

    async def wait_until_ready(self, path):
        """The video or export at this path. Asserts that it has not failed."""
        view = await until(
            lambda: self("GET", f"{path}?wait=30"), lambda view: view["state"] in ("ready", "failed"), pause=0
        )
        assert view["state"] == "ready", view
        return view


class JobEditor:
    """The editor's requests for one job: save, wait for paths, submit, wait for the check.

    `api` is an `Api`, or anything else that can be called like one. `job` is the job as last seen.
    """

    def __init__(self, api, job, wait=30):
        """`wait` is how long the server may hold a request, in seconds."""
        self.api, self.job, self._wait = api, job, wait
        self.path = f"jobs/{job['id']}"

    async def media(self):
        return (await self.api.send("GET", f"{self.path}/media")).content

    async def save(self, put, delete=()):
        self.job = self.job | await self.api(
            "PATCH", f"{self.path}/tracks", revision=self.job["revision"], put=put, delete=delete
        )

    async def paths(self, until="complete"):
        """Waits for all paths, or with `until="change"` for the first answer to the last save."""
        done = (lambda view: not view["pending"]) if until == "complete" else (lambda view: view["paths"])
        return await self._poll(f"{self.path}/paths?wait={self._wait}&until={until}", done)

    async def submit(self, paths):
        """`paths` is what `paths()` returned."""
        self.job = await self.api(
            "POST", f"{self.path}/submission", revision=paths["revision"], paths=paths["current"]
        )

    async def checked(self):
        """The job, once its submission has been accepted or sent back."""
        if self.job["state"] == "checking":
            self.job = await self._poll(
                f"{self.path}?wait={self._wait}", lambda job: job["state"] != "checking"
            )
        return self.job

    async def _poll(self, path, done):
        return await until(lambda: self.api("GET", path), done, pause=0)
