"""Imports through the gateway, with the services' handlers called by hand."""

import pytest
from sqlmodel import update

from keytrack.domain.events import ImportRequested, SegmentChanged
from keytrack.infra.db.tables.crowd import Gold
from keytrack.infra.db.tables.ingest import Ingest
from keytrack.infra.db.tables.jobs import Job
from keytrack.infra.db.tables.money import Payment
from keytrack_stitcher.service import stitch
from tests.formats.samples import annotations, boxes_of, parsed, walker
from tests.imports.fixture import imported
from tests.stitching.videos import Scene
from tests.support.gateway import CampaignFixture, ok, refused, track
from tests.support.rows import all_rows, emitted

MODEL = annotations(walker(1, range(280), speed=1), walker(2, range(280), x=400, label="car"))


async def result(campaign):
    for event in await emitted(campaign.context, SegmentChanged):
        await stitch(campaign.context, event)
    return parsed((await Scene(campaign.context, campaign.video, []).export("mot"))[1])


async def test_finished_work_comes_out_as_it_went_in_even_across_a_long_absence(context):
    campaign = await CampaignFixture.start(context)
    content = annotations(walker(1, range(280), speed=1), walker(2, [*range(30), *range(250, 280)], x=400))
    view = await imported(campaign, content, "finished")
    assert [view[name] for name in ("state", "segments", "tracks", "boxes", "keys")] == [
        "ready",
        3,
        2,
        340,
        10,
    ]
    assert boxes_of(await result(campaign)) == {key: box.expected for key, box in boxes_of(content).items()}
    assert (await campaign.worker())[1] is None
    assert len((await campaign.open_segment(0))["tracks"]) == 2
    assert not [key for key in await context.media.keys() if "imports" in key]
    await refused(campaign.operator.patch(campaign.url, json={"labels": [{"name": "Car"}]}), 409)


async def test_work_that_is_there_stays_unless_it_is_to_be_replaced(sqlite_context):
    campaign = await CampaignFixture.start(sqlite_context)
    await campaign.finish(*await campaign.worker(), track())
    view = await imported(campaign, MODEL, "finished")
    assert (view["segments"], view["notes"][0][:20]) == (2, "1 segments hold work")
    own, *of_neighbour = (await campaign.open_segment(0))["tracks"]
    assert (own, [each["keys"][0]["frame"] for each in of_neighbour]) == (track(), [90, 90])
    assert (await imported(campaign, MODEL, "finished", replace=True))["segments"] == 3
    assert len((await campaign.open_segment(0))["tracks"]) == 2


async def test_imported_gold_tests_workers(sqlite_context):
    campaign = await CampaignFixture.start(sqlite_context)
    view = await imported(campaign, annotations(walker(1, range(80))), "gold", last_frame=189)
    assert (view["segments"], view["notes"][0][:26]) == (2, "1 segments have no objects")
    assert [gold.segment_id for gold in await all_rows(sqlite_context, Gold)] == [campaign.segments[0].id]
    worker, job = await campaign.worker()
    assert job["tracks"] == []
    assert (await campaign.finish(worker, job, track()))["state"] == "leased"
    right = track(keys=((0, (100, 50, 140, 130)),), outside=[{"frame": 80, "value": True}])
    assert (await campaign.finish(worker, job, right))["state"] == "accepted"


async def test_a_worker_starts_from_the_import_and_is_paid_for_what_they_touch(context):
    campaign = await CampaignFixture.start(context)
    await campaign.change_project(
        rates={"base_cents": 5, "object_cents": 100}, crowd={"budget_cents": 99_000}
    )
    view = await imported(campaign, MODEL, "start")
    assert boxes_of(await result(campaign)) == {}
    worker, job = await campaign.worker()
    assert (len(job["tracks"]), job["pay"]["cents"], job["uncounted"]) == (2, 5, [])
    assert (await ok(worker.get(f"/api/jobs/{job['id']}/paths")))["pending"] == []
    moved = {**job["tracks"][1], "keys": track()["keys"]}
    assert (await campaign.finish(worker, job, job["tracks"][0], moved, track()))["pay"]["cents"] == 205
    assert sum(payment.cents for payment in await all_rows(context, Payment)) == 205

    assert "paid for if you add it, or place one of its boxes" in job["advice"]

    following = await ok(worker.post("/api/work"))
    assert (len(following["tracks"]), [offer["id"] for offer in following["carry_over"]]) == (2, ["a"])
    await ok(campaign.operator.delete(f"/api/imports/{view['id']}"))
    assert (await campaign.worker())[1]["tracks"] == []
    assert (await campaign.finish(worker, following))["state"] == "accepted"


async def test_gold_begins_with_tracks_just_when_real_work_does(sqlite_context):
    campaign = await CampaignFixture.start(sqlite_context)
    await imported(campaign, annotations(walker(1, range(100), x=600)), "gold", last_frame=99)

    async def first_proposal():
        """Of a new worker's test."""
        _, job = await campaign.worker()
        assert next(row for row in await all_rows(sqlite_context, Job) if row.id == job["id"]).kind == "test"
        return job["proposal"]

    only_gold = await imported(campaign, MODEL, "start", last_frame=80)
    assert await first_proposal() is None
    await ok(campaign.operator.delete(f"/api/imports/{only_gold['id']}"))
    only_real = await imported(campaign, MODEL, "start", first_frame=100)
    assert "workers do not get it yet: 1 gold segments" in only_real["notes"][-1]
    await imported(campaign, MODEL, "start", last_frame=80)
    assert await first_proposal() is not None
    assert "do not get it" not in str(await ok(campaign.operator.get(f"/api/imports/{only_real['id']}")))


@pytest.mark.parametrize("rules", [{}, {"right_frames": 0.2, "wrong_tracks": 0.5}])
async def test_a_perfect_proposal_for_gold_gets_faults_so_that_accepting_it_unseen_fails(
    sqlite_context, rules
):
    campaign = await CampaignFixture.start(sqlite_context)
    await imported(campaign, MODEL, "gold", last_frame=99)
    await imported(campaign, MODEL, "start")
    await campaign.change_project(crowd={"recheck_share": 0, "grading": rules})
    for _ in range(6):
        worker, test = await campaign.worker()
        assert test["proposal"]["tracks"] == [each["id"] for each in test["tracks"]]
        assert all(key["anchor"] for each in test["tracks"] for key in each["keys"])
        assert (await campaign.finish(worker, test))["state"] == "leased"


async def test_a_bad_file_changes_nothing(sqlite_context):
    campaign = await CampaignFixture.start(sqlite_context)
    view = await imported(campaign, "1,1,0,0,5,5\n2,1,0,0,5,x", "finished")
    assert (view["state"], view["segments"]) == ("failed", 0)
    assert view["error"] == "a.txt: line 2: height is 'x'; it must be a number"
    assert not [key for key in await sqlite_context.media.keys() if "imports" in key]


async def test_an_import_waits_for_its_video_to_be_cut(sqlite_context):
    campaign = await CampaignFixture.start(sqlite_context)
    async with sqlite_context.db.write() as transaction:
        await transaction.exec(update(Ingest).values(state="cutting"))
        await transaction.commit()
    assert (await imported(campaign, MODEL, "start"))["state"] == "reading"
    assert len(await emitted(sqlite_context, ImportRequested)) == 2
