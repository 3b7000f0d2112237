import asyncio

import pytest

from keytrack.domain.events import TrackEdited
from keytrack.domain.path_codec import path_from_bytes
from keytrack.domain.paths import empty_path
from keytrack.infra.db.paths import pending_tracks, store_path
from keytrack.infra.db.tables.work import Submission, SubmittedTrack
from tests.support.gateway import FRAMES, CampaignFixture, ok, refused, save, steps, track
from tests.support.paths import rows_of
from tests.support.rows import all_rows, emitted

MOVED = track(keys=[(0, (10, 10, 50, 90)), (10, (30, 10, 70, 90))])


async def tracks_of(client, job):
    return (await ok(client.get(f"/api/jobs/{job['id']}")))["tracks"]


async def test_tracks_come_back_as_saved_and_in_their_order(campaign):
    worker, job = await campaign.worker()
    rich = track(
        "z",
        outside=steps((50, True)),
        occluded=steps((3, True), (9, False)),
        attributes={"walking": steps((2, False)), "pose": steps((0, "sitting"))},
    )
    await ok(save(worker, job, rich, track("a"), track("m")))
    await ok(save(worker, job, track("b", "car"), MOVED, revision=1, delete=["m"]))
    assert await tracks_of(worker, job) == [rich, MOVED, track("b", "car")]


async def test_a_retry_is_harmless_and_a_stale_save_is_refused(campaign):
    worker, job = await campaign.worker()
    first = await ok(save(worker, job, track()))
    assert await ok(save(worker, job, track())) == first
    assert "stale" in await refused(save(worker, job, MOVED), 409)
    assert await tracks_of(worker, job) == [track()]
    assert len(await emitted(campaign.context, TrackEdited)) == 1


async def test_of_rival_saves_exactly_one_wins(campaign):
    worker, job = await campaign.worker()
    replies = await asyncio.gather(*(save(worker, job, track(f"t{n}")) for n in range(6)))
    (winner,) = [n for n, reply in enumerate(replies) if reply.status_code != 409]
    assert await tracks_of(worker, job) == [track(f"t{winner}")]


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        (track("b", "dog"), "no label has the id 'dog'"),
        (track("b", keys=[(FRAMES, (0, 0, 1, 1))]), "frames are 0 to 99"),
        (track("b", outside=steps((FRAMES, True))), "frames are 0 to 99"),
        (track("b", keys=[(0, (5, 0, 1, 1))]), "needs a width and a height"),
        (track("b", keys=[(4, (0, 0, 1, 1))] * 2), "frame 4 is given twice"),
        (track("b", keys=[]), "at least 1 item"),
        (track("b", attributes={"pose": steps((0, "flying"))}), "'flying' is not a value"),
        (track("b", "car", attributes={"walking": steps((0, True))}), "no attribute with the id 'walking'"),
        (track("b", colour="red"), "put.1.colour"),
        (track("fine"), "named twice"),
    ],
)
async def test_a_bad_save_names_its_cause_and_changes_nothing(sqlite_context, bad, cause):
    worker, job = await (await CampaignFixture.start(sqlite_context)).worker()
    await ok(save(worker, job, track()))
    assert cause in await refused(save(worker, job, track("fine"), bad, revision=1, delete=["a"]), 422)
    assert await tracks_of(worker, job) == [track()]


async def test_a_save_past_the_limit_is_undone_whole(campaign):
    worker, job = await campaign.worker()
    await ok(save(worker, job, *(track(f"t{n}") for n in range(500))))
    assert "500 tracks" in await refused(save(worker, job, track("one-more"), revision=1), 422)
    assert (await ok(save(worker, job, track("one-more"), revision=1, delete=["t0"])))["revision"] == 2


async def test_saves_cannot_add_up_to_more_than_a_job_can_hold(campaign, monkeypatch):
    monkeypatch.setattr("keytrack.workflow.editing.totals.MAX_JOB_BYTES", 10_000)
    worker, job = await campaign.worker()
    keys = [(frame, (10, 10, 50, 90)) for frame in range(100)]
    await ok(save(worker, job, track("a", keys=keys), track("b", keys=keys)))
    assert "10,000 bytes" in await refused(save(worker, job, track("c", keys=keys), revision=1), 422)
    assert len(await tracks_of(worker, job)) == 2


async def test_only_geometry_outdates_a_path(campaign):
    worker, job = await campaign.worker()
    url = f"/api/jobs/{job['id']}/paths"
    await ok(save(worker, job, track()))
    await campaign.compute_paths(job)
    before = await ok(worker.get(url))
    await ok(save(worker, job, track(label="car"), revision=1))
    assert await ok(worker.get(url, params={"have": before["current"]["a"]})) == {
        **before,
        "revision": 2,
        "paths": [],
    }
    await ok(save(worker, job, MOVED, revision=2))
    assert await ok(worker.get(url)) == {"revision": 3, "paths": [], "pending": ["a"], "current": {}}


async def test_a_late_path_never_replaces_a_newer_one(campaign):
    worker, job = await campaign.worker()
    await ok(save(worker, job, track()))
    async with campaign.context.db.read() as session:
        (old,) = await pending_tracks(session, job["id"])
    await ok(save(worker, job, MOVED, revision=1))
    await campaign.compute_paths(job)
    async with campaign.context.db.write() as transaction:
        await store_path(transaction, old, empty_path(FRAMES), (), complete=True, tracker_version="late")
        await transaction.commit()
    (path,) = (await ok(worker.get(f"/api/jobs/{job['id']}/paths")))["paths"]
    assert path["boxes"][5] == [20, 10, 60, 90, 0]


async def test_a_waiting_request_is_woken_by_each_stage_of_the_path(campaign, monkeypatch):
    monkeypatch.setattr("keytrack_api.long_polling.POLL_SECONDS", 60)
    worker, job = await campaign.worker()
    await ok(save(worker, job, track()))
    url = f"/api/jobs/{job['id']}/paths?wait=60"
    change, complete = (
        asyncio.create_task(ok(worker.get(f"{url}&until={until}"))) for until in ("change", "complete")
    )
    await asyncio.sleep(0.1)
    await campaign.compute_paths(job, complete=False)
    assert (await asyncio.wait_for(change, 30))["pending"] == ["a"]
    assert not complete.done()
    await campaign.compute_paths(job)
    assert (await asyncio.wait_for(complete, 30))["paths"][0]["complete"]


async def test_submitting_freezes_exactly_what_was_seen(campaign):
    worker, job = await campaign.worker()
    url = f"/api/jobs/{job['id']}"
    await ok(save(worker, job, MOVED))
    await campaign.compute_paths(job, complete=False)
    partial = {"revision": 1, "paths": (await ok(worker.get(f"{url}/paths")))["current"]}
    assert "yet to finish" in await refused(worker.post(f"{url}/submission", json=partial), 409)
    await campaign.compute_paths(job)
    assert "current paths" in await refused(worker.post(f"{url}/submission", json=partial), 409)

    assert (await campaign.submit(worker, job))["state"] == "checking"
    await campaign.submit(worker, job)
    assert "submitted" in await refused(save(worker, job, track(), revision=1), 409)
    assert len(await all_rows(campaign.context, Submission)) == 1
    (frozen,) = await all_rows(campaign.context, SubmittedTrack)
    assert rows_of(path_from_bytes(frozen.path))[5].tolist() == [20, 10, 60, 90, 0]
