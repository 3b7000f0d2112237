"""Requests and events that meet a change of labels, or a deletion, half way."""

import asyncio
import logging
from contextlib import asynccontextmanager

import pytest

from keytrack.domain import events
from keytrack.domain.tracks import Track
from keytrack.errors import Conflict
from keytrack.infra.db.database import Transaction
from keytrack.infra.db.tables.access import Account
from keytrack.infra.db.tables.events import DeadLetter, OutboxRow
from keytrack.infra.db.tables.ingest import Segment
from keytrack.infra.db.tables.jobs import CurrentSubmission, Job
from keytrack.infra.db.tables.projects import Video
from keytrack.infra.db.tables.work import TrackRow
from keytrack.infra.events.consumer import Consumer
from keytrack.infra.media import video_key
from keytrack.infra.settings import Settings
from keytrack.workflow.locks import lock_project
from keytrack.workflow.new_jobs import seed_job
from keytrack_api import deleting
from keytrack_cli.wiring import ALL_SERVICES, consumers_of, open_context
from keytrack_stitcher.service import stitch
from tests.review.fixture import member
from tests.support import rows
from tests.support.backends import postgres_database
from tests.support.gateway import CampaignFixture, ok, refused, save, steps, track

WALKING, POSE = {"name": "Walking"}, {"name": "Pose", "choices": ["standing", "sitting"]}
CAR = {"name": "Car"}
TRACK = track(attributes={"walking": steps((0, True)), "pose": steps((0, "sitting"))})
REMOVALS = {
    "label": [CAR],
    "attribute": [{"name": "Person", "attributes": [POSE]}, CAR],
    "choice": [{"name": "Person", "attributes": [WALKING, POSE | {"choices": ["standing", "lying"]}]}, CAR],
}


@pytest.fixture
async def campaign(tmp_path):
    """On PostgreSQL. SQLite has a single writer."""
    with postgres_database() as url:
        async with open_context(Settings(data=tmp_path / "data", database_url=url)) as context:
            yield await CampaignFixture.start(context)


@asynccontextmanager
async def paused_before_commit(request):
    """Runs the request up to its commit, which follows when the block ends."""
    reached, release, commit = asyncio.Event(), asyncio.Event(), Transaction.commit

    async def pause(transaction):
        if not reached.is_set():
            await transaction.flush()
            reached.set()
            await release.wait()
        await commit(transaction)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Transaction, "commit", pause)
        task = asyncio.create_task(ok(request))
        await asyncio.wait_for(reached.wait(), 10)
        try:
            yield
        finally:
            release.set()
            await task


async def while_paused(first, *others):
    """The replies to the others, which are sent while the first is about to commit."""
    async with paused_before_commit(first):
        tasks = [asyncio.create_task(request) for request in others]
        await asyncio.wait(tasks, timeout=0.7)
    return await asyncio.gather(*tasks, return_exceptions=True)


@pytest.mark.parametrize("labels", REMOVALS.values(), ids=REMOVALS)
async def test_of_a_save_and_a_removal_of_what_it_uses_the_later_is_refused(campaign, labels):
    job = await campaign.open_segment(0)

    def remove():
        return campaign.operator.patch(campaign.url, json={"labels": labels})

    (reply,) = await while_paused(save(campaign.operator, job, TRACK), remove())
    assert (reply.status_code, "use what this change removes" in reply.text) == (409, True)
    await ok(save(campaign.operator, job, revision=1, delete=["a"]))

    (reply,) = await while_paused(remove(), save(campaign.operator, job, TRACK, revision=2))
    assert (reply.status_code, await rows.all_rows(campaign.context, TrackRow)) == (422, [])


async def test_a_job_is_not_seeded_with_what_the_labels_no_longer_allow(campaign):
    segment, context = campaign.segments[0], campaign.context
    await rows.accept(context, campaign.video, segment, [Track(**TRACK)])
    (older,) = await rows.all_rows(context, CurrentSubmission)

    async def seed():
        async with context.db.write() as transaction:
            job = Job(
                project_id=campaign.video.project_id, segment_id=segment.id, based_on=older.submission_id
            )
            await seed_job(transaction, job, await transaction.get(Segment, segment.id))
            await transaction.commit()

    (error,) = await while_paused(campaign.operator.patch(campaign.url, json={"labels": [CAR]}), seed())
    assert isinstance(error, Conflict) and await rows.all_rows(context, TrackRow) == []


@pytest.mark.parametrize("what", ["video", "project"])
async def test_no_work_is_saved_after_a_deletion_has_found_none(campaign, monkeypatch, what):
    guard, working = deleting._check_deletable, []

    async def work():
        reply = await campaign.operator.post(f"/api/segments/{campaign.segments[0].id}/job")
        return await save(campaign.operator, reply.json(), track()) if reply.is_success else reply

    async def guard_and_pause(*arguments):
        await guard(*arguments)
        working.append(asyncio.create_task(work()))
        await asyncio.wait(working, timeout=0.7)

    monkeypatch.setattr(deleting, "_check_deletable", guard_and_pause)
    await ok(
        campaign.operator.delete(campaign.url if what == "project" else f"/api/videos/{campaign.video.id}")
    )
    assert "deleted" in await refused(working[0], 404)


async def write_requests(campaign):
    """Calls that each write something of their own, or read media."""
    operator, project, video = campaign.operator, campaign.url, f"/api/videos/{campaign.video.id}"
    first, second, third = (f"/api/segments/{segment.id}" for segment in campaign.segments)
    await campaign.finish(operator, await campaign.open_segment(0), track())
    await campaign.deliver(events.SegmentChanged, stitch)
    worker, held = await campaign.worker()
    await ok(save(worker, held, track()))
    idle = campaign.gateway.client(await campaign.join())
    worker_id = next(a.id for a in await rows.all_rows(campaign.context, Account) if a.role == "worker")
    export = await ok(operator.post(f"{video}/exports", json={"format": "mot"}))
    png = {"content": b"picture", "headers": {"content-type": "image/png"}}
    joining = {"invitation": campaign.invitation["secret"], "name": "Late"}
    known = {"name": "again.mp4", "sha256": "0" * 64}
    return [
        [
            lambda: save(worker, held, track("b"), revision=1),
            lambda: worker.post(f"/api/jobs/{held['id']}/submission", json={"revision": 1, "paths": {}}),
            lambda: worker.post(f"/api/jobs/{held['id']}/return", json={"reason": "Too dark"}),
            lambda: idle.post("/api/work"),
            lambda: operator.post(f"{third}/job"),
            lambda: operator.patch(second, json={"excluded": True}),
            lambda: operator.post(f"{first}/send-back", json={"note": "Again"}),
        ],
        [
            lambda: operator.post(f"{video}/exports", json={"format": "mot"}),
            lambda: operator.post(f"{project}/exports", json={"format": "mot"}),
            lambda: operator.post(f"/api/exports/{export['id']}/link"),
            lambda: operator.delete(f"/api/exports/{export['id']}"),
            lambda: operator.post(f"{video}/imports", params={"use": "start"}, content=b"1"),
            lambda: operator.patch(video, json={"name": "other.mp4"}),
            lambda: operator.put(f"{first}/gold", json={}),
        ],
        [
            lambda: operator.post(f"{project}/examples", **png),
            lambda: operator.post(f"{project}/videos", params={"name": "b.mp4"}, content=b"video"),
            lambda: operator.post(f"{project}/videos/known", json=known),
            lambda: operator.post(f"{project}/invitations", json={}),
            lambda: campaign.gateway.client().post("/api/workers", json=joining),
            lambda: campaign.publication("pause"),
            lambda: operator.post(f"/api/workers/{worker_id}/block"),
        ],
        [
            lambda: operator.patch(project, json={"name": "Other"}),
            lambda: operator.post(f"{project}/webhooks", json={"url": "https://hook.invalid/"}),
            lambda: operator.post(f"{project}/payouts"),
            lambda: operator.delete(video, params={"discard_work": True}),
            lambda: operator.delete(project, params={"discard_work": True}),
            lambda: idle.post("/api/practice"),
        ],
    ]


@pytest.mark.parametrize("group", range(4))
@pytest.mark.parametrize("what", ["video", "project"])
async def test_work_during_a_deletion_gets_a_clear_answer(campaign, what, group):
    calls = (await write_requests(campaign))[group]
    url = campaign.url if what == "project" else f"/api/videos/{campaign.video.id}"
    deletion = campaign.operator.delete(url, params={"discard_work": True})
    for reply in await while_paused(deletion, *(call() for call in calls)):
        assert not isinstance(reply, Exception), repr(reply)
        assert reply.is_success or reply.status_code in (404, 409), (reply.url, reply.text)
        assert reply.is_success or reply.json()["detail"] != "Not Found", reply.url
    assert campaign.video.id not in [video.id for video in await rows.all_rows(campaign.context, Video)]


async def test_a_deletion_and_work_that_lock_each_other_out_both_get_an_answer(campaign):
    job, context = await campaign.open_segment(0), campaign.context
    async with context.db.write() as work:
        await work.get(Job, job["id"], with_for_update=True)
        deletion = asyncio.create_task(ok(campaign.operator.delete(campaign.url)))
        await asyncio.sleep(0.5)  # The deletion has waited longest, so PostgreSQL ends that one.
        work.add(Job(project_id=campaign.video.project_id, segment_id=campaign.segments[0].id))
        await work.commit()
    await deletion
    assert await rows.all_rows(context, Video) == []


async def test_media_that_went_after_their_row_was_read_are_not_found(campaign):
    job = await campaign.open_segment(0)
    await campaign.context.media.delete(video_key(campaign.video.id))
    assert "deleted" in await refused(campaign.operator.get(job["media_url"]), 404)


async def test_no_event_of_a_deleted_project_fails(campaign, caplog):
    await write_requests(campaign)
    context = campaign.context
    worker = next(account for account in await rows.all_rows(context, Account) if account.role == "worker")
    await ok(campaign.operator.post(f"/api/workers/{worker.id}/block"))
    await ok(campaign.operator.delete(campaign.url, params={"discard_work": True}))
    real = await rows.all_rows(context, OutboxRow)
    samples = {
        str: "gone",
        str | None: "gone",
        int: 1,
        tuple[str, ...]: ("gone",),
        events.Decision: "decline",
    }
    for consumer in consumers_of(context, ALL_SERVICES):
        kind = consumer.event if isinstance(consumer, Consumer) else None
        if kind in (None, events.PaymentDecided, events.ExtraGranted):  # What was paid cannot be deleted.
            continue
        await consumer.handle(kind(**{name: samples[f.annotation] for name, f in kind.model_fields.items()}))
        for row in real:
            if row.queue == kind.queue:
                await consumer.handle(kind.model_validate_json(row.body))
    assert await rows.all_rows(context, DeadLetter) == [] and await context.media.keys() == []
    assert not [record for record in caplog.records if record.levelno >= logging.ERROR]


async def reviewer_and_removal(campaign):
    reviewer = await member(campaign)
    person = next(each for each in await ok(campaign.operator.get("/api/team")) if not each["you"])
    return reviewer, lambda: campaign.operator.delete(f"/api/team/{person['id']}")


async def test_removing_a_member_waits_for_the_projects_lock_before_it_takes_any_other(campaign):
    reviewer, remove = await reviewer_and_removal(campaign)
    job = await ok(reviewer.post(f"/api/segments/{campaign.segments[0].id}/job"))
    async with campaign.context.db.write() as work:
        await lock_project(work, campaign.video.project_id)
        removal = asyncio.create_task(ok(remove()))
        await asyncio.wait([removal], timeout=0.7)
        assert not removal.done()
        held = await work.get(Job, job["id"], with_for_update={"nowait": True})
        await work.get(Account, held.holder_id, with_for_update={"nowait": True})
    await removal
    assert [row.state for row in await rows.all_rows(campaign.context, Job) if row.holder_id] == ["returned"]


async def test_a_member_who_is_being_removed_gets_no_job(campaign):
    reviewer, remove = await reviewer_and_removal(campaign)
    (reply,) = await while_paused(remove(), reviewer.post(f"/api/segments/{campaign.segments[0].id}/job"))
    assert reply.status_code == 401
    assert not [row for row in await rows.all_rows(campaign.context, Job) if row.holder_id]
