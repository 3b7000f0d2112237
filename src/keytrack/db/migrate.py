"""Bring a database to the current schema."""

from pathlib import Path

from alembic import command
from alembic.config import Config
from alembic.util import CommandError
from sqlalchemy import Connection, func, select

from keytrack.db.database import Database
from keytrack.db.schema import METADATA
from keytrack.errors import BadInput

_LOCK = int.from_bytes(b"keytrack")


def alembic_config(connection: Connection) -> Config:
    config = Config(attributes={"connection": connection, "metadata": METADATA})
    config.set_main_option("script_location", str(Path(__file__).with_name("migrations")).replace("%", "%%"))
    return config


async def migrate(db: Database) -> None:
    """All or nothing, and safe when several services start at once."""
    async with db.writer.begin() as connection:
        if connection.dialect.name == "postgresql":
            await connection.execute(select(func.pg_advisory_xact_lock(_LOCK)))
        await connection.run_sync(upgrade)


def upgrade(connection: Connection, revision: str = "head") -> None:
    try:
        command.upgrade(alembic_config(connection), revision)
    except CommandError as error:
        raise BadInput(f"The data were written by a newer keytrack ({error}).") from error
