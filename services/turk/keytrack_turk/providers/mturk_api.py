"""Mechanical Turk's requester API through boto3: off the event loop, and with one attempt a call."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, closing
from functools import partial
from typing import Any

import boto3
from botocore.config import Config
from botocore.exceptions import ClientError, EndpointConnectionError

from keytrack_turk.providers.interface import Busy, Refused, UnknownId

_ABSENT = ("hitdoesnotexist", "assignmentdoesnotexist", "invalidassignmentstate")


class MTurkApi:
    def __init__(self, client: Any) -> None:
        self._client = client

    async def call(self, operation: str, **request: Any) -> Any:
        return await _attempt(partial(getattr(self._client, operation), **request))

    async def get(self, operation: str, key: str, **request: Any) -> Any:
        """None if there is no such thing, or not yet."""
        try:
            return (await self.call(operation, **request))[key]
        except UnknownId:
            return None

    async def list(self, operation: str, key: str, **request: Any) -> Any:
        pages = self._client.get_paginator(operation).paginate(PaginationConfig={"PageSize": 100}, **request)
        return (await _attempt(pages.build_full_result))[key]


@asynccontextmanager
async def open_mturk_api(key_id: str, secret: str, endpoint: str) -> AsyncIterator[MTurkApi]:
    def connect() -> Any:
        config = Config(retries={"total_max_attempts": 1}, connect_timeout=10, read_timeout=30)
        return boto3.Session(key_id, secret).client(
            "mturk", "us-east-1", endpoint_url=endpoint, config=config
        )

    with closing(await asyncio.to_thread(connect)) as client:
        yield MTurkApi(client)


async def _attempt(call: Callable[[], Any]) -> Any:
    try:
        return await asyncio.to_thread(call)
    except EndpointConnectionError as error:
        raise Busy("Mechanical Turk cannot be reached.") from error
    except ClientError as error:
        reply: Any = error.response
        if reply["ResponseMetadata"]["HTTPStatusCode"] >= 500:
            raise
        if reply["Error"].get("Code") == "ThrottlingException":
            raise Busy("Mechanical Turk is busy.") from error
        kind = UnknownId if reply.get("TurkErrorCode", "").rpartition(".")[2].lower() in _ABSENT else Refused
        raise kind(f"Mechanical Turk refused: {reply['Error'].get('Message')}") from error
