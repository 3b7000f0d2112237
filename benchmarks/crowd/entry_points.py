"""How a simulated worker gets the next job: by invitation, or through a market's stand-in."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from typing import Any
from urllib.parse import parse_qsl, urlsplit

from tests.support.markets.base import StandIn
from tests.support.rest_worker import Api


@dataclass
class WorkSession:
    """A worker's session for one job."""

    api: Api
    finish: dict[str, Any] | None = None  # From the accepted job.


class InvitationEntry:
    def __init__(self, public: Api, invitation: str, number: int) -> None:
        self.name, self._public, self._invitation = f"Simulated {number}", public, invitation
        self._api: Api | None = None

    @asynccontextmanager
    async def open_session(self) -> AsyncIterator[WorkSession | None]:
        if self._api is None:
            self._api = await self._public.join(self._invitation, self.name)
        yield WorkSession(self._api)


class MarketEntry:
    def __init__(self, public: Api, site: StandIn, number: int) -> None:
        self.name, self._public, self._site = site.worker_id(number), public, site

    @asynccontextmanager
    async def open_session(self) -> AsyncIterator[WorkSession | None]:
        """None while nothing is on offer. A slot that is not finished is given back."""
        with self._site.lock:
            offers = self._site.open_to(self.name)
            slot = self._site.accept(offers[0], self.name) if offers else None
        if slot is None:
            yield None
            return
        opened, listing = WorkSession(self._public), dict(parse_qsl(urlsplit(slot.url).query))["listing"]
        try:
            session = await self._public(
                "POST", f"listings/{listing}/entries", worker=self.name, assignment=slot.assignment
            )
            opened.api = self._public.with_token(session["token"])
            yield opened
        finally:
            if opened.finish:
                await asyncio.to_thread(self._site.hand_in, slot, **opened.finish)
            else:
                self._site.give_back(slot)
