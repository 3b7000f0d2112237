"""The one place that picks adapters and puts services into a process."""

import asyncio
from collections.abc import AsyncIterator, Collection
from contextlib import asynccontextmanager
from importlib import import_module
from typing import Any

from keytrack.context import Context
from keytrack.db.database import Database
from keytrack.db.migrate import migrate
from keytrack.events.consumer import Chore, Consumer, consume
from keytrack.events.local import LocalTransport
from keytrack.events.transport import Transport
from keytrack.media import MediaStore
from keytrack.media.folder import FolderStore
from keytrack.probes import Running
from keytrack.settings import Settings

ALL_SERVICES = ("api", "turk", "stitcher", "tracker")


@asynccontextmanager
async def open_context(settings: Settings) -> AsyncIterator[Context]:
    settings.data.mkdir(mode=0o700, parents=True, exist_ok=True)
    db = Database(settings)
    try:
        await migrate(db)
        yield Context(settings, db, await open_media(settings))
    finally:
        await db.close()


async def open_media(settings: Settings) -> MediaStore:
    if settings.s3_bucket is None:
        return FolderStore(settings.data / "media")
    from keytrack.media.s3 import S3Store

    store = S3Store(settings.s3_bucket, settings.s3_endpoint, settings.data / "scratch")
    await store.prepare()
    return store


def pick_transport(context: Context) -> Transport:
    if context.settings.broker_url is None:
        return LocalTransport(context.db)
    from keytrack.events.rabbit import RabbitTransport

    return RabbitTransport(context.db, context.settings.broker_url, context.settings.queue_prefix)


def consumers_of(context: Context, services: Collection[str]) -> list[Consumer[Any] | Chore]:
    modules = [import_module(f"keytrack_{service}.service") for service in services]
    return [consumer for module in modules for consumer in module.consumers(context)]


@asynccontextmanager
async def run_consumers(
    context: Context, duties: Collection[Consumer[Any] | Chore]
) -> AsyncIterator[Running]:
    """Runs them for as long as the block lasts. If one crashes, the block is ended with its error."""
    consumers = [duty for duty in duties if isinstance(duty, Consumer)]
    transport = pick_transport(context)
    running = Running(context, transport, {consumer.event.queue for consumer in consumers})

    async def run(consumer: Consumer[Any]) -> None:
        if consumer.prepare:
            await consumer.prepare()
        running.preparing.discard(consumer.event.queue)
        await consume(context, transport, consumer)

    await transport.start()
    async with asyncio.TaskGroup() as group:
        tasks = [group.create_task(run(consumer), name=consumer.event.queue) for consumer in consumers]
        tasks += [
            group.create_task(duty.repeat(), name=duty.name) for duty in duties if isinstance(duty, Chore)
        ]
        tasks.append(group.create_task(transport.run(), name="transport"))
        try:
            yield running
        finally:
            for task in tasks:
                task.cancel()
