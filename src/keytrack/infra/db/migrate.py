"""Bring a database to the current schema."""

from pathlib import Path
from typing import TYPE_CHECKING

from sqlalchemy import Connection, func, inspect, select, text

from keytrack.errors import BadInput
from keytrack.infra.db.database import Database
from keytrack.infra.db.schema import METADATA

if TYPE_CHECKING:
    from alembic.config import Config

_LOCK = int.from_bytes(b"keytrack")
_MIGRATIONS = Path(__file__).with_name("migrations")


def alembic_config(connection: Connection) -> "Config":
    from alembic.config import Config

    config = Config(attributes={"connection": connection, "metadata": METADATA})
    config.set_main_option("script_location", str(_MIGRATIONS).replace("%", "%%"))
    return config


async def migrate(db: Database) -> None:
    """All or nothing, and safe when several services start at once."""
    async with db.writer.begin() as connection:
        if connection.dialect.name == "postgresql":
            await connection.execute(select(func.pg_advisory_xact_lock(_LOCK)))
        if not await connection.run_sync(_is_current):
            await connection.run_sync(upgrade)


def has_tables(connection: Connection) -> bool:
    return inspect(connection).has_table("alembic_version")


def _is_current(connection: Connection) -> bool:
    """Whether the schema is the newest.

    It avoids importing Alembic, which takes a tenth of the start-up time.
    """
    newest = max(file.name[:4] for file in _MIGRATIONS.glob("versions/[0-9]*.py"))
    return (
        has_tables(connection)
        and connection.scalar(text("SELECT version_num FROM alembic_version")) == newest
    )


def upgrade(connection: Connection, revision: str = "head") -> None:
    from alembic import command
    from alembic.util import CommandError

    try:
        command.upgrade(alembic_config(connection), revision)
    except CommandError as error:
        raise BadInput(f"The data were written by a newer keytrack ({error}).") from error
