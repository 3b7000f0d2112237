"""The one place that picks adapters and puts services into a process."""

import asyncio
from collections.abc import AsyncIterator, Collection
from contextlib import asynccontextmanager
from importlib import import_module
from typing import Any

from keytrack.errors import BadInput
from keytrack.infra.context import Context
from keytrack.infra.db.database import Database, sqlite_file
from keytrack.infra.db.migrate import has_tables, migrate
from keytrack.infra.events.consumer import Consumer, PeriodicTask, consume
from keytrack.infra.events.local import LocalTransport
from keytrack.infra.events.transport import Transport
from keytrack.infra.media import MediaStore
from keytrack.infra.media.folder import FolderStore
from keytrack.infra.probes import ProcessHealth
from keytrack.infra.settings import Settings

ALL_SERVICES = ("api", "turk", "stitcher", "tracker")


@asynccontextmanager
async def open_context(settings: Settings) -> AsyncIterator[Context]:
    """Connect to the installation, and create or migrate it as needed."""
    settings.data.mkdir(mode=0o700, parents=True, exist_ok=True)
    async with connect(settings) as context:
        await migrate(context.db)
        await context.media.prepare()
        yield context


@asynccontextmanager
async def open_existing(settings: Settings) -> AsyncIterator[Context]:
    """Connect to an existing installation, without creating or migrating anything."""
    if settings.database_url is None and not sqlite_file(settings).is_file():
        raise BadInput(f"There is no keytrack data in {settings.data}. Pass the server's --data.")
    async with connect(settings) as context:
        async with context.db.read() as session:
            if not await (await session.connection()).run_sync(has_tables):
                raise BadInput("There is no keytrack data in this database. Use the server's settings.")
        yield context


@asynccontextmanager
async def connect(settings: Settings) -> AsyncIterator[Context]:
    db = Database(settings)
    try:
        yield Context(settings, db, pick_media(settings))
    finally:
        await db.close()


def pick_media(settings: Settings) -> MediaStore:
    if settings.s3_bucket is None:
        return FolderStore(settings.data / "media")
    from keytrack.infra.media.s3 import S3Store

    return S3Store(
        settings.s3_bucket, settings.s3_endpoint, settings.data / "scratch", settings.largest_upload
    )


def pick_transport(context: Context) -> Transport:
    if context.settings.broker_url is None:
        return LocalTransport(context.db)
    from keytrack.infra.events.rabbit import RabbitTransport

    return RabbitTransport(context.db, context.settings.broker_url, context.settings.queue_prefix)


def consumers_of(context: Context, services: Collection[str]) -> list[Consumer[Any] | PeriodicTask]:
    modules = [import_module(f"keytrack_{service}.service") for service in services]
    return [consumer for module in modules for consumer in module.consumers(context)]


@asynccontextmanager
async def run_consumers(
    context: Context, handlers: Collection[Consumer[Any] | PeriodicTask]
) -> AsyncIterator[ProcessHealth]:
    """Run consumers and periodic tasks during the block. If one crashes, the block ends with its error."""
    consumers = [handler for handler in handlers if isinstance(handler, Consumer)]
    transport = pick_transport(context)
    running = ProcessHealth(context, transport, {consumer.event.queue for consumer in consumers})

    async def run(consumer: Consumer[Any]) -> None:
        if consumer.prepare:
            await consumer.prepare()
        running.preparing.discard(consumer.event.queue)
        await consume(context, transport, consumer)

    await transport.start()
    async with asyncio.TaskGroup() as group:
        tasks = [group.create_task(run(consumer), name=consumer.event.queue) for consumer in consumers]
        tasks += [
            group.create_task(handler.repeat(), name=handler.name)
            for handler in handlers
            if isinstance(handler, PeriodicTask)
        ]
        tasks.append(group.create_task(transport.run(), name="transport"))
        try:
            yield running
        finally:
            for task in tasks:
                task.cancel()
