"""Events that an earlier release left waiting are handled by this one, wherever they wait."""

import asyncio

import pytest
from sqlmodel import col, delete

from keytrack.infra.backup.restoring import restore
from keytrack.infra.db.tables.events import DeadLetter, OutboxRow
from keytrack.infra.db.tables.stitcher import TrackNumber
from keytrack.infra.events.consumer import Consumer
from keytrack.infra.events.transport import dead_letter
from keytrack_cli.wiring import ALL_SERVICES, consumers_of, open_context, run_consumers
from tests.storage.test_stored_versions import STORED
from tests.support.backends import RABBITMQ, rabbit_prefix
from tests.support.gateway import Gateway, ok
from tests.support.rows import all_rows

STORED_ROW = "11f7c82f4a4ef678"  # In the backup's outbox, to have its one finished segment stitched.
# What the release of schema 0002 wrote, for the events that have been renamed since.
BODIES = [
    ("stitch", '{"video_id":"v","segment_id":"s","submission_id":""}'),
    ("stitch", '{"video_id":"v","segment_id":"s","submission_id":"61e7664d55ac8fb4"}'),
    ("entries", '{"entry_id":"v"}'),
    ("orphans", '{"owner_id":"v","prefix":"videos/v/"}'),
]


async def restore_with_only_the_stored_event(context):
    """A restore emits such events afresh too. Those are deleted, so that only the stored one can work."""
    await restore(context, STORED / "0002.zip")
    async with context.db.write() as transaction:
        await transaction.exec(delete(OutboxRow).where(col(OutboxRow.id) != STORED_ROW))
        await transaction.commit()
    (row,) = await all_rows(context, OutboxRow)
    assert "submission_id" in row.body and await all_rows(context, TrackNumber) == []
    return row


async def wait_for_count(context, table, count):
    async with asyncio.timeout(60):
        while len(await all_rows(context, table)) != count:
            await asyncio.sleep(0.02)


async def assert_it_gets_stitched(context):
    async with run_consumers(context, consumers_of(context, ["stitcher"])):
        await wait_for_count(context, TrackNumber, 1)
    assert await all_rows(context, DeadLetter) == []


async def test_in_the_outbox_of_a_backup(context):
    await restore_with_only_the_stored_event(context)
    await assert_it_gets_stitched(context)


async def test_among_the_dead_letters(context):
    row = await restore_with_only_the_stored_event(context)
    await dead_letter(context.db, row, "The disk was full.")
    async with context.db.write() as transaction:
        await transaction.exec(delete(OutboxRow))
        await transaction.commit()
    operator = await Gateway(context).operator()
    (failure,) = await ok(operator.get("/api/failures"))
    await ok(operator.post(f"/api/failures/{failure['id']}/retry"))
    await assert_it_gets_stitched(context)


async def test_in_rabbitmq(postgresql_settings):
    with rabbit_prefix() as prefix:
        postgresql_settings.broker_url, postgresql_settings.queue_prefix = RABBITMQ, prefix
        async with open_context(postgresql_settings) as context:
            await restore_with_only_the_stored_event(context)
            async with run_consumers(context, []):  # Only the relay runs, and it copies the body as it is.
                await wait_for_count(context, OutboxRow, 0)
            await assert_it_gets_stitched(context)


@pytest.mark.parametrize(("queue", "body"), BODIES)
async def test_a_renamed_event_keeps_its_queue_and_its_fields(sqlite_context, queue, body):
    consumers = [each for each in consumers_of(sqlite_context, ALL_SERVICES) if isinstance(each, Consumer)]
    (consumer,) = (each for each in consumers if each.event.queue == queue)
    assert consumer.event.model_validate_json(body).subject == "v"
