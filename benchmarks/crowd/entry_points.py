"""How a simulated worker gets at the next job: by invitation, or through a market's stand-in."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from typing import Any
from urllib.parse import parse_qsl, urlsplit

import httpx

from tests.support.markets.base import StandIn

TRIES = 150


@dataclass(frozen=True)
class Api:
    """Raises `httpx.HTTPStatusError`, but waits while the server asks for that."""

    http: httpx.AsyncClient
    token: str = ""

    async def send(self, method: str, path: str, **options: Any) -> httpx.Response:
        headers = {"Authorization": f"Bearer {self.token}"} if self.token else {}
        for _ in range(TRIES):
            with suppress(httpx.RemoteProtocolError, httpx.ReadError):  # An idle connection was just closed.
                reply = await self.http.request(method, f"/api/{path}", headers=headers, **options)
                if reply.status_code not in (429, 503):
                    break
            await asyncio.sleep(2)
        if reply.is_error:
            raise httpx.HTTPStatusError(
                f"{method} {path}: {reply.text}", request=reply.request, response=reply
            )
        return reply

    async def __call__(self, method: str, path: str, **body: Any) -> Any:
        reply = await self.send(method, path, json=body if method != "GET" else None)
        return reply.json() if reply.content else None


@dataclass
class Visit:
    api: Api
    finish: dict[str, Any] | None = None  # From the accepted job.


class Invited:
    def __init__(self, public: Api, invitation: str, number: int) -> None:
        self.name, self._public, self._invitation = f"Simulated {number}", public, invitation
        self._api: Api | None = None

    @asynccontextmanager
    async def visit(self) -> AsyncIterator[Visit | None]:
        if self._api is None:
            session = await self._public("POST", "workers", invitation=self._invitation, name=self.name)
            self._api = Api(self._public.http, session["token"])
        yield Visit(self._api)


class Hired:
    def __init__(self, public: Api, site: StandIn, number: int) -> None:
        self.name, self._public, self._site = site.worker_id(number), public, site

    @asynccontextmanager
    async def visit(self) -> AsyncIterator[Visit | None]:
        """None while nothing is on offer. A slot that is not finished is given back."""
        with self._site.lock:
            offers = self._site.open_to(self.name)
            slot = self._site.accept(offers[0], self.name) if offers else None
        if slot is None:
            yield None
            return
        visit, listing = Visit(self._public), dict(parse_qsl(urlsplit(slot.url).query))["listing"]
        try:
            session = await self._public(
                "POST", f"listings/{listing}/entries", worker=self.name, assignment=slot.assignment
            )
            visit.api = Api(self._public.http, session["token"])
            yield visit
        finally:
            if visit.finish:
                await asyncio.to_thread(self._site.hand_in, slot, **visit.finish)
            else:
                self._site.give_back(slot)
