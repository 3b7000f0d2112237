"""Prolific's API for researchers, with one attempt a call."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

import httpx

from keytrack_turk.providers.interface import (
    Busy,
    Refused,
    UnknownId,
)
from keytrack_turk.providers.settings import ProlificSettings


class ProlificApi:
    def __init__(self, client: httpx.AsyncClient) -> None:
        self._client = client
        self._one_at_a_time = asyncio.Lock()  # Requests that meet at the workspace's wallet get 429.

    async def all(self, path: str, **query: str) -> list[Any]:
        found = []
        while True:
            page = await self.get(path, **query)
            found += page["results"]
            if not (following := page.get("_links", {}).get("next", {}).get("href")):
                return found
            query |= httpx.URL(following).params  # Only its query, so that the token goes nowhere else.

    async def get(self, path: str, **query: str) -> Any:
        return (await self._send(self._client.build_request("GET", path, params=query))).json()

    async def post(self, path: str, **body: Any) -> httpx.Response:
        return await self._send(self._client.build_request("POST", path, json=body or None))

    async def delete(self, path: str) -> None:
        await self._send(self._client.build_request("DELETE", path))

    async def _send(self, request: httpx.Request) -> httpx.Response:
        try:
            async with self._one_at_a_time:
                reply = await self._client.send(request)
        except (httpx.ConnectError, httpx.ConnectTimeout, httpx.PoolTimeout) as error:
            raise Busy("Prolific cannot be reached.") from error
        if reply.status_code == httpx.codes.TOO_MANY_REQUESTS:
            raise Busy("Prolific is busy.")
        if reply.is_client_error and reply.status_code != httpx.codes.REQUEST_TIMEOUT:
            kind = UnknownId if reply.status_code == httpx.codes.NOT_FOUND else Refused
            raise kind(f"Prolific refused ({reply.status_code}): {reply.text[:500]}")
        return reply.raise_for_status()


@asynccontextmanager
async def open_prolific_api(settings: ProlificSettings) -> AsyncIterator[ProlificApi]:
    client = await asyncio.to_thread(  # Loading the certificates takes a while.
        httpx.AsyncClient,
        base_url=f"{str(settings.endpoint).rstrip('/')}/api/v1/",
        headers={"Authorization": f"Token {settings.token.get_secret_value()}"},
        timeout=30,
    )
    async with client:
        yield ProlificApi(client)
