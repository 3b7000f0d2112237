"""A segment that lacks its neighbour's object is given to a second worker."""

import pytest

from keytrack.domain.events import WorkerBlocked
from keytrack.infra.db.tables.jobs import CurrentSubmission
from keytrack.infra.db.tables.work import SubmittedTrack
from keytrack_turk.blocking import redo_blocked_work
from tests.crowd.test_gold import RIGHT, crowd, do, make_gold, qualified, workers
from tests.support.gateway import CampaignFixture, ok, save, steps
from tests.support.rows import all_rows

PERSON, CAR = RIGHT


@pytest.fixture
async def campaign(sqlite_context):
    campaign = await CampaignFixture.start(sqlite_context, segments=3)
    await make_gold(campaign, 2)
    await campaign.change_project(
        rates={"base_cents": 10, "object_cents": 1}, crowd={"recheck_share": 0, "budget_cents": 1000}
    )
    return campaign


async def omit(campaign, names="abc"):
    """The first of these workers does both segments, and lacks the car in the second."""
    crew = [await qualified(campaign, name) for name in names]
    await do(campaign, crew[0], PERSON, CAR)
    await do(campaign, crew[0], PERSON)
    return crew


async def result(campaign):
    current = {
        row.segment_id: row.submission_id for row in await all_rows(campaign.context, CurrentSubmission)
    }
    tracks = await all_rows(campaign.context, SubmittedTrack)
    return sorted(
        row.track.label for row in tracks if row.submission_id == current.get(campaign.segments[1].id)
    )


async def block(campaign, name):
    await ok(campaign.operator.post(f"/api/workers/{(await workers(campaign))[name]['id']}/block"))
    await campaign.deliver(WorkerBlocked, redo_blocked_work)


@pytest.mark.parametrize("case", ["switched off", "alone", "left early"])
async def test_when_there_is_no_second_job(campaign, case):
    await campaign.change_project(crowd={"redo_omissions": case != "switched off"})
    if case == "left early":
        worker, _ = [await qualified(campaign, name) for name in "ab"]
        await do(campaign, worker, PERSON, CAR)
        await do(campaign, worker, PERSON, {**CAR, "outside": steps((3, True), (97, False))})
    else:
        await omit(campaign, "a" if case == "alone" else "ab")
    assert (await crowd(campaign))["on_offer"] == 0


@pytest.mark.parametrize(("deleted", "labels"), [([], ["car", "person"]), ([PERSON["id"]], ["person"])])
async def test_it_starts_from_the_result_and_replaces_it_only_if_nothing_is_lost(campaign, deleted, labels):
    first, second, _ = await omit(campaign)
    assert await ok(first.post("/api/work")) is None
    job = await ok(second.post("/api/work"))
    assert ([one["id"] for one in job["tracks"]], job["pay"]["cents"]) == ([PERSON["id"]], 10)
    await ok(save(second, job, CAR, delete=deleted))
    await campaign.finish(second, job)
    assert (await result(campaign), (await crowd(campaign))["on_offer"]) == (labels, 0)
    assert (await ok(second.get("/api/earnings")))["owed_cents"] == 12 + 11 - len(deleted)


@pytest.mark.parametrize("finished", [False, True])
async def test_a_blocked_workers_second_job_is_offered_again(campaign, finished):
    _, second, third = await omit(campaign)
    job = await ok(second.post("/api/work"))
    if finished:
        await campaign.finish(second, job, CAR)
    await block(campaign, "b")
    assert await result(campaign) == ["person"]
    await do(campaign, third, CAR)
    assert await result(campaign) == ["car", "person"]


@pytest.mark.parametrize("finished", [False, True])
async def test_a_blocked_workers_tracks_do_not_stay_by_way_of_a_second_job(campaign, finished):
    _, second, _ = await omit(campaign)
    job = await ok(second.post("/api/work"))
    if finished:
        await campaign.finish(second, job, CAR)
    await block(campaign, "a")
    if not finished:
        await campaign.finish(second, job, CAR)
    assert (await result(campaign), (await crowd(campaign))["on_offer"]) == ([], 2)


async def test_sending_back_a_segment_that_awaits_a_second_job_gives_it_to_one_worker(campaign):
    await omit(campaign)
    await ok(
        campaign.operator.post(f"/api/segments/{campaign.segments[1].id}/send-back", json={"note": "Car"})
    )
    status = await crowd(campaign)
    assert (status["on_offer"], status["in_work"]) == (0, 1)
