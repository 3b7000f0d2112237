import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import text

from keytrack.errors import BadInput
from keytrack.infra.db.migrate import migrate
from keytrack.infra.db.schema import METADATA


async def test_the_migrations_build_the_declared_schema(context):
    async with context.db.writer.connect() as connection:
        differences = await connection.run_sync(
            lambda sync: compare_metadata(MigrationContext.configure(sync), METADATA)
        )
    assert differences == []


async def test_a_newer_database_is_refused(context):
    async with context.db.writer.begin() as connection:
        await connection.execute(text("UPDATE alembic_version SET version_num = '9999'"))
    with pytest.raises(BadInput, match="newer keytrack"):
        await migrate(context.db)
