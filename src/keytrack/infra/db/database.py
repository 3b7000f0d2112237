"""Connections and units of work, alike on SQLite and PostgreSQL."""

from datetime import timedelta
from pathlib import Path

from sqlalchemy import text
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.ext.asyncio import AsyncEngine
from sqlmodel import SQLModel
from sqlmodel.ext.asyncio.session import AsyncSession

from keytrack.domain.events import Event
from keytrack.errors import BadInput
from keytrack.infra.db.columns import now
from keytrack.infra.db.engines import is_pooled, postgresql_engine, sqlite_engine
from keytrack.infra.db.signals import Signals
from keytrack.infra.db.tables.events import OutboxRow
from keytrack.infra.settings import Settings

DEADLOCK = "40P01"
_OTHER_PROCESSES = text(
    "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() "
    "AND application_name LIKE '%keytrack %' AND application_name <> current_setting('application_name')"
)


def error_code(error: BaseException) -> str | int | None:
    """The SQLSTATE, SQLite error name or errno of an error, if it has one."""
    cause = getattr(error, "orig", error)
    codes = (getattr(cause, name, None) for name in ("sqlstate", "sqlite_errorname", "errno"))
    return next(filter(None, codes), None)


def sqlite_file(settings: Settings) -> Path:
    return settings.data / "keytrack.db"


class Transaction(AsyncSession):
    """A unit of work. Leaving its block rolls back whatever was not committed."""

    def __init__(self, engine: AsyncEngine, signals: Signals) -> None:
        super().__init__(engine, expire_on_commit=False)
        self._dialect = engine.dialect.name
        self._signals = signals
        self._queues: set[str] = set()
        self._notifications: set[str] = set()

    def emit(self, event: Event, after: timedelta = timedelta()) -> None:
        """Have the event delivered if, and only if, this transaction commits."""
        self.post(
            OutboxRow(
                queue=event.queue, subject=event.subject, body=event.model_dump_json(), due_at=now() + after
            )
        )

    def post(self, row: OutboxRow) -> None:
        """Adds a row to the outbox, and wakes its queue after the commit."""
        self.add(row)
        self._queues.add(row.queue)

    def notify(self, subject: str) -> None:
        """After the commit, wakes the requests that wait on this id. A notification may be lost."""
        self._notifications.add(subject)

    def upsert(self, table: type[SQLModel]) -> postgresql.Insert | sqlite.Insert:
        """An INSERT that has `on_conflict_do_nothing` and `on_conflict_do_update`."""
        return sqlite.insert(table) if self._dialect == "sqlite" else postgresql.insert(table)

    async def commit(self) -> None:
        await super().commit()
        self._signals.committed(self._queues, self._notifications)
        self._queues, self._notifications = set(), set()


class Database:
    def __init__(self, settings: Settings) -> None:
        self.signals = Signals()
        if settings.database_url is None:
            # Writers queue for the one connection instead of spinning on SQLite's lock.
            self.writer = sqlite_engine(sqlite_file(settings), "BEGIN IMMEDIATE", connections=1)
            self._reader = sqlite_engine(sqlite_file(settings), "BEGIN", connections=8)
            self._single_query_reader = self._reader
        elif settings.database_url.startswith(("postgresql://", "postgres://")):
            self.writer = postgresql_engine(settings.database_url)
            self._reader = self.writer.execution_options(isolation_level="REPEATABLE READ")
            # Outside a transaction, a pooler may prepare a statement on one connection and run it on another.
            level = "READ COMMITTED" if is_pooled(settings.database_url) else "AUTOCOMMIT"
            self._single_query_reader = self.writer.execution_options(isolation_level=level)
        else:
            raise BadInput("KEYTRACK_DATABASE_URL must start with postgresql://. Leave it unset for SQLite.")

    def read(self) -> AsyncSession:
        """One consistent snapshot. Use as `async with`."""
        return AsyncSession(self._reader, expire_on_commit=False)

    def single_query(self) -> AsyncSession:
        """A session for one query. On PostgreSQL it has no transaction: one round trip in place of three."""
        return AsyncSession(self._single_query_reader, expire_on_commit=False)

    def write(self) -> Transaction:
        """Use as `async with`, briefly, and never one inside another: SQLite has a single writer."""
        return Transaction(self.writer, self.signals)

    async def is_used_by_another(self) -> bool:
        """Whether another keytrack is connected to PostgreSQL. SQLite cannot tell."""
        async with self.single_query() as session:
            return self.writer.dialect.name == "postgresql" and bool(await session.scalar(_OTHER_PROCESSES))

    async def close(self) -> None:
        await self._reader.dispose()
        await self.writer.dispose()
