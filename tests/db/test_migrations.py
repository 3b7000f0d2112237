from importlib import import_module

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from alembic.operations import Operations
from sqlalchemy import text
from sqlmodel import select, update

from keytrack.errors import BadInput
from keytrack.infra.db.migrate import migrate
from keytrack.infra.db.schema import METADATA
from keytrack.infra.db.tables.jobs import IS_LIVE, Job
from keytrack.workflow.new_jobs import pool_job
from tests.support.gateway import CampaignFixture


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


async def test_the_upgrade_leaves_an_unfinished_segment_one_live_job(context):
    campaign = await CampaignFixture.start(context)
    await campaign.worker()
    first, second, third = (segment.id for segment in campaign.segments)
    step = import_module("keytrack.infra.db.migrations.versions.0004_add_proposals")._leave_one_live_job

    def repair(connection):
        with Operations.context(MigrationContext.configure(connection)):
            step()

    async with context.db.write() as transaction:
        await transaction.exec(update(Job).where(Job.segment_id == third).values(state="returned"))
        transaction.add_all(pool_job(campaign.video.project_id, each) for each in (first, second))
        await transaction.flush()
        await (await transaction.connection()).run_sync(repair)
        live = await transaction.exec(select(Job).where(IS_LIVE))
        assert sorted((job.segment_id, job.state) for job in live) == sorted(
            [(first, "leased"), (second, "open"), (third, "open")]
        )
