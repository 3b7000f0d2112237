import asyncio

import pytest
from sqlalchemy import event

from keytrack.domain.events import TrackEdited
from keytrack.errors import Conflict
from keytrack.infra.db.tables.events import OutboxRow
from keytrack.infra.db.tables.jobs import Job
from keytrack_api.batches import Batches
from tests.support.gateway import FRAMES, CampaignFixture, ok, save, track
from tests.support.rows import all_rows

CROWD = 8


async def workers_with_jobs(context):
    campaign = await CampaignFixture.start(context, segments=CROWD)
    return [await campaign.worker() for _ in range(CROWD)]


def own_track(number, frame=0):
    return track(keys=[(frame, (number, 10, 50, 90))])


async def saved_tracks(crowd):
    return [(await ok(worker.get(f"/api/jobs/{job['id']}")))["tracks"] for worker, job in crowd]


async def test_saves_that_arrive_together_share_commits_and_keep_their_own_tracks_and_traces(context):
    crowd, commits = await workers_with_jobs(context), []
    event.listen(context.db.writer.sync_engine, "commit", commits.append)
    replies = await asyncio.gather(*(save(*each, own_track(n)) for n, each in enumerate(crowd)))

    assert [reply.json()["revision"] for reply in replies] == [1] * CROWD
    assert len(commits) < CROWD
    assert await saved_tracks(crowd) == [[own_track(n)] for n in range(CROWD)]
    traces = {
        row.subject: row.trace for row in await all_rows(context, OutboxRow) if row.queue == TrackEdited.queue
    }
    assert [traces[job["id"]] for _, job in crowd] == [reply.headers["X-Trace-Id"] for reply in replies]


async def test_a_bad_save_fails_alone(context):
    crowd = await workers_with_jobs(context)
    saves = [save(*each, own_track(n, FRAMES if n == 4 else 0)) for n, each in enumerate(crowd)]
    intruder = save(crowd[0][0], crowd[5][1], own_track(30))
    replies = await asyncio.gather(*saves, intruder)

    assert [reply.status_code for reply in replies] == [200] * 4 + [422] + [200] * 3 + [404]
    assert await saved_tracks(crowd) == [[own_track(n)] * (n != 4) for n in range(CROWD)]


async def test_a_job_that_is_locked_holds_up_no_other(context):
    crowd = await workers_with_jobs(context)
    async with context.db.write() as transaction:
        await transaction.get(Job, crowd[0][1]["id"], with_for_update=True)
        saves = [asyncio.create_task(save(*each, own_track(n))) for n, each in enumerate(crowd)]
        if context.settings.database_url:  # SQLite has one writer, so there all must wait.
            await asyncio.wait_for(asyncio.gather(*saves[1:]), 60)
            assert not saves[0].done()
    await asyncio.gather(*saves)

    assert await saved_tracks(crowd) == [[own_track(n)] for n in range(CROWD)]


@pytest.mark.parametrize(("error", "level"), [(OSError("away"), "WARNING"), (Conflict("busy"), "INFO")])
async def test_a_failed_batch_is_logged_with_its_cause(caplog, error, level):
    async def together(_):
        raise error

    async def alone(number):
        return -number

    batches = Batches(together, alone)
    with caplog.at_level("INFO", "keytrack_api.batches"):
        assert await asyncio.gather(batches.do(1), batches.do(2)) == [-1, -2]
    (record,) = caplog.records
    assert (record.levelname, repr(error) in record.getMessage()) == (level, True)
