"""PostgreSQL and RabbitMQ. Each use gets a database and queue names of its own, and removes them."""

import asyncio
import os
import secrets
import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from urllib.parse import urlsplit

import aio_pika
import asyncpg
import pytest

from keytrack.domain.events import Event
from tests.support.tiers import needs_another_process

POSTGRES = os.environ.get("TEST_POSTGRES_URL", "postgresql://postgres@127.0.0.1:5432/postgres")
RABBITMQ = os.environ.get("TEST_RABBITMQ_URL", "amqp://guest:guest@127.0.0.1:5672/")


def _need(name, url, default_port):
    needs_another_process()
    address = urlsplit(url)
    try:
        socket.create_connection((address.hostname, address.port or default_port), timeout=2).close()
    except OSError as error:
        pytest.skip(f"{name} does not answer at {address.hostname}:{address.port}: {error}")


def run_in_thread(coroutine):
    """On a thread of its own, since the caller may be inside an event loop."""
    with ThreadPoolExecutor(1) as thread:
        return thread.submit(asyncio.run, coroutine).result()


async def _sql(statement):
    connection = await asyncpg.connect(POSTGRES)
    await connection.execute(statement)
    await connection.close()


@contextmanager
def postgres_database(copy_of=None):
    """The URL of a new database: an empty one, or a copy of the one at the URL `copy_of`."""
    _need("PostgreSQL", POSTGRES, 5432)
    name = f"keytrack_test_{secrets.token_hex(6)}"
    template = f" TEMPLATE {urlsplit(copy_of).path[1:]}" if copy_of else ""
    try:
        run_in_thread(_sql(f"CREATE DATABASE {name}{template}"))
    except asyncpg.InvalidAuthorizationSpecificationError as error:
        pytest.skip(f"PostgreSQL refuses the tests; set TEST_POSTGRES_URL: {error}")
    try:
        yield urlsplit(POSTGRES)._replace(path=f"/{name}").geturl()
    finally:
        run_in_thread(_sql(f"DROP DATABASE {name} WITH (FORCE)"))


async def _delete_queues(prefix):
    async with await aio_pika.connect(RABBITMQ) as connection:
        channel = await connection.channel()
        for queue in ["dead", *(event.queue for event in Event.__subclasses__())]:
            await channel.queue_delete(f"{prefix}.{queue}")


@contextmanager
def rabbit_prefix():
    _need("RabbitMQ", RABBITMQ, 5672)
    prefix = f"keytrack-test-{secrets.token_hex(6)}"
    try:
        yield prefix
    finally:
        run_in_thread(_delete_queues(prefix))
