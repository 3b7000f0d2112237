"""An export holds the work that was submitted before it, or names what it lacks."""

import asyncio
import json

import pytest
from sqlmodel import delete

from keytrack.domain.events import ExportRequested, SegmentChanged
from keytrack.domain.pay import Terms
from keytrack.errors import Unavailable
from keytrack.infra.db import waiting
from keytrack.infra.db.tables.crowd import Assignment
from keytrack.infra.db.tables.money import Listing
from keytrack.infra.db.tables.projects import SegmentMark, Video
from keytrack_stitcher.service import stitch
from keytrack_tracker.export import handler, writing
from tests.export.test_routes import exported, project_of_three
from tests.support import rows
from tests.support.gateway import CampaignFixture, Gateway, ok, save, track


@pytest.fixture
async def campaign(context, monkeypatch):
    """Its one segment is finished."""
    monkeypatch.setattr(waiting, "IDLE_TIMEOUT_SECONDS", 0.05)
    campaign = await CampaignFixture.start(context, segments=1)
    await campaign.finish(campaign.operator, await campaign.open_segment(0), track())
    await campaign.deliver(SegmentChanged, stitch)
    return campaign


async def lacks(campaign):
    view, _ = await exported(campaign.context, campaign.url, format="mot")
    assert ("unfinished" in view["file_name"]) == bool(view["lacks"])
    return [(lack["reason"], lack["replaces"]) for lack in view["lacks"]]


async def test_a_correction_that_is_not_checked_is_named_until_it_is(campaign):
    job = await campaign.open_segment(0)
    await ok(save(campaign.operator, job, track(keys=[(0, (30, 10, 70, 90))])))
    await campaign.submit(campaign.operator, job)
    view, archive = await exported(campaign.context, campaign.url, format="mot")
    (lack,) = view["lacks"]
    assert (lack["video"], lack["replaces"], view["file_name"]) == (
        "secret-street.mp4",
        True,
        "Test.unfinished.zip",
    )
    (said,) = json.loads(archive.read("unannotated.json"))["lacks"]
    assert said in view["notes"] and all(words in said for words in ("frames 0 to 99", "turk", "older work"))

    await campaign.check_all()
    await campaign.deliver(SegmentChanged, stitch)
    view, archive = await exported(campaign.context, campaign.url, format="mot")
    assert (view["lacks"], view["file_name"]) == ([], "Test.zip")
    assert archive.read("secret-street/gt/gt.txt").startswith(b"1,1,30.00,")


async def test_work_that_a_market_has_yet_to_confirm_is_named(campaign):
    context, video = campaign.context, campaign.video
    listing = await rows.add(context, Listing(project_id=video.project_id, slots=1, terms=Terms()))
    account = (await ok(campaign.operator.get("/api/team")))[0]["id"]
    assignment = await rows.add(
        context, Assignment(listing_id=listing.id, account_id=account, assignment="a")
    )
    await rows.add_job(context, video, campaign.segments[0], state="accepted", entry_id=assignment.id)
    ((reason, _),) = await lacks(campaign)
    assert "market" in reason


async def test_an_import_of_finished_work_is_named_and_what_never_counts_is_not(campaign):
    url = f"/api/videos/{campaign.video.id}/imports"
    await rows.add_job(campaign.context, campaign.video, campaign.segments[0], state="checking", kind="test")
    await ok(campaign.operator.post(url, params={"use": "start"}, content=b"1"))
    assert await lacks(campaign) == []
    wanted = {"use": "finished", "name": "gt.txt", "replace": True}
    await ok(campaign.operator.post(url, params=wanted, content=b"1"))
    ((reason, replaces),) = await lacks(campaign)
    assert ("gt.txt" in reason, replaces) == (True, True)


async def test_work_on_an_excluded_segment_is_not_missed(campaign):
    other = await rows.add_video(campaign.context, project_id=campaign.video.project_id)
    (segment,) = await rows.add_segments(campaign.context, other, [(0, 10, 0)])
    await rows.add_job(campaign.context, other, segment, state="checking")
    assert [replaces for _, replaces in await lacks(campaign)] == [False]
    await rows.add(campaign.context, SegmentMark(segment_id=segment.id, excluded=True))
    view, _ = await exported(campaign.context, campaign.url, format="mot")
    assert view["lacks"] == []


async def test_a_video_that_is_deleted_during_an_export_does_not_come_out_empty(context, monkeypatch):
    url, read = await project_of_three(context), writing._read

    loop = asyncio.get_running_loop()

    async def delete_video(id):
        async with context.db.write() as transaction:
            await transaction.exec(delete(Video).filter_by(id=id))
            await transaction.commit()

    async def read_and_delete(task, session):
        found = await read(task, session)  # An export has a thread and a loop of its own.
        await asyncio.wrap_future(asyncio.run_coroutine_threadsafe(delete_video(task.video_ids[0]), loop))
        return found

    operator = await Gateway(context).operator()
    event = ExportRequested(
        export_id=(await ok(operator.post(f"{url}/exports", json={"format": "mot"})))["id"]
    )
    with monkeypatch.context() as patch, pytest.raises(Unavailable, match="deleted"):
        patch.setattr(writing, "_read", read_and_delete)
        await handler.export(context, event)
    await handler.export(context, event)
    assert (await ok(operator.get(f"/api/exports/{event.export_id}")))["state"] == "ready"
