"""SQLAlchemy's engines for SQLite and for PostgreSQL."""

import sqlite3
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl, urlencode, urlsplit

from sqlalchemy import URL, Connection, event
from sqlalchemy.ext.asyncio import AsyncEngine, create_async_engine

from keytrack.errors import BadInput
from keytrack.infra.db.columns import new_id

OLDEST_SQLITE = (3, 35)  # for RETURNING and DROP COLUMN
# libpq's options that asyncpg lacks. It would send them to the server as settings, which refuses them.
_UNSUPPORTED = ("channel_binding", "gssencmode", "keepalives", "tcp_user_timeout")


def sqlite_engine(file: Path, begin: str, connections: int) -> AsyncEngine:
    if sqlite3.sqlite_version_info < OLDEST_SQLITE:
        raise BadInput(
            f"keytrack needs SQLite {'.'.join(map(str, OLDEST_SQLITE))} or later, and this Python has "
            f"{sqlite3.sqlite_version}. Use a newer Python, or PostgreSQL."
        )
    engine = create_async_engine(
        URL.create("sqlite+aiosqlite", database=str(file)),
        pool_size=connections,
        max_overflow=0,
        pool_use_lifo=True,  # Each connection has a cache of its own, so few should do the work.
        hide_parameters=True,
        connect_args={"timeout": 30},
    )

    @event.listens_for(engine.sync_engine, "connect")
    def configure(connection: Any, _: object) -> None:
        connection.isolation_level = None  # The driver's own BEGIN comes too late for a snapshot.
        for pragma in ("journal_mode=WAL", "synchronous=FULL", "foreign_keys=ON"):
            connection.execute(f"PRAGMA {pragma}")

    @event.listens_for(engine.sync_engine, "begin")
    def start(connection: Connection) -> None:
        connection.exec_driver_sql(begin)

    return engine


def is_pooled(url: str) -> bool:
    """Whether each transaction may get another server connection, as behind PgBouncer."""
    return ("pgbouncer", "true") in parse_qsl(urlsplit(url).query)


def postgresql_engine(url: str) -> AsyncEngine:
    """`url` is as libpq takes it. asyncpg reads it itself, since SQLAlchemy knows none of its options."""
    address, _, query = url.partition("?")
    options = {name: value for name, value in parse_qsl(query) if not name.startswith(_UNSUPPORTED)}
    options.pop("pgbouncer", None)
    seconds = options.pop("connect_timeout", "60")
    if not seconds.isdecimal():
        raise BadInput(f"connect_timeout in KEYTRACK_DATABASE_URL is {seconds!r}, and must be whole seconds.")
    # The end of the name tells keytrack's processes apart, and PostgreSQL keeps 63 bytes.
    name = f"{options.pop('application_name', '')[:37]} keytrack {new_id()}".strip()
    arguments: dict[str, Any] = {
        "dsn": f"{address}?{urlencode(options)}",
        "timeout": int(seconds) or None,
        "server_settings": {"application_name": name},
    }
    if is_pooled(url):  # A statement that was prepared in one transaction is gone in the next.
        arguments |= {"statement_cache_size": 0, "prepared_statement_cache_size": 0}
        arguments["prepared_statement_name_func"] = lambda: ""
    return create_async_engine(
        "postgresql+asyncpg://", pool_size=10, max_overflow=0, hide_parameters=True, connect_args=arguments
    )
