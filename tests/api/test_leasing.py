import asyncio

from keytrack.domain.events import JobSubmitted, SegmentChanged, SegmentsReady, TrackEdited
from keytrack.infra.db.tables.ingest import Ingest
from keytrack.infra.db.tables.jobs import CurrentSubmission, Job
from keytrack.infra.db.tables.work import SubmittedTrack
from keytrack_turk.checking import check_job
from keytrack_turk.opening import open_jobs
from tests.support.gateway import ok, refused, save, steps, track
from tests.support.rows import all_rows, emitted


async def number_of(campaign, job):
    (row,) = [row for row in await all_rows(campaign.context, Job) if row.id == job["id"]]
    return [segment.id for segment in campaign.segments].index(row.segment_id)


async def current_tracks(campaign):
    current = {row.submission_id for row in await all_rows(campaign.context, CurrentSubmission)}
    return [
        row.id for row in await all_rows(campaign.context, SubmittedTrack) if row.submission_id in current
    ]


async def test_no_two_workers_get_the_same_job(campaign):
    jobs = [job for _, job in await asyncio.gather(*(campaign.worker() for _ in range(8))) if job]
    assert sorted([await number_of(campaign, job) for job in jobs]) == [0, 1, 2]


async def test_two_tabs_of_one_worker_get_one_job(campaign):
    worker = campaign.gateway.client(await campaign.join())
    jobs = await asyncio.gather(*(ok(worker.post("/api/work")) for _ in range(4)))
    assert len({job["id"] for job in jobs}) == 1


async def test_segments_announced_twice_get_one_job_each(campaign):
    event = SegmentsReady(
        video_id=campaign.video.id, segment_ids=[segment.id for segment in campaign.segments]
    )
    await asyncio.gather(open_jobs(campaign.context, event), open_jobs(campaign.context, event))
    assert len(await all_rows(campaign.context, Job)) == 3


async def test_a_job_handed_back_goes_empty_to_someone_else(campaign):
    worker, job = await campaign.worker()
    await ok(save(worker, job, track()))
    for _ in range(2):
        await ok(worker.post(f"/api/jobs/{job['id']}/return", json={"reason": "Too dark"}))
    assert await number_of(campaign, await ok(worker.post("/api/work"))) == 1
    _, taken = await campaign.worker()
    assert (await number_of(campaign, taken), taken["tracks"]) == (0, [])
    assert [job["reason"] for job in (await campaign.listed_segments())[0]["jobs"]] == ["Too dark", None]


async def test_a_lapsed_lease_is_taken_only_when_nothing_else_is_free(campaign):
    campaign.context.settings.lease_seconds = 1e-6
    slow, job = await campaign.worker()
    await ok(save(slow, job, track()))
    assert [await number_of(campaign, (await campaign.worker())[1]) for _ in range(2)] == [1, 2]
    _, taken = await campaign.worker()
    assert await number_of(campaign, taken) == 0
    assert "lease ran out" in await refused(save(slow, job, track("b"), revision=1), 409)
    assert (await ok(slow.get(f"/api/jobs/{job['id']}")))["tracks"] == [track()]


async def test_a_failed_video_is_not_offered(campaign):
    async with campaign.context.db.write() as transaction:
        (await transaction.get(Ingest, campaign.video.id)).state = "failed"
        await transaction.commit()
    assert (await campaign.worker())[1] is None


async def test_an_operator_keeps_workers_off_a_segment_by_drawing_not_by_looking(campaign):
    looked, drawn, finished = [await campaign.open_segment(number) for number in range(3)]
    assert (await campaign.open_segment(0))["id"] == looked["id"]
    await ok(save(campaign.operator, drawn, track()))
    await campaign.finish(campaign.operator, finished)
    assert [segment["state"] for segment in await campaign.listed_segments()] == [
        "open",
        "working",
        "finished",
    ]
    assert await number_of(campaign, (await campaign.worker())[1]) == 0
    assert (await campaign.worker())[1] is None


async def test_a_correction_starts_from_the_submitted_paths_and_keeps_the_original(campaign):
    looked = await campaign.open_segment(0)
    worker, job = await campaign.worker()
    await campaign.finish(worker, job, track("a"), track("b"))
    edits = await emitted(campaign.context, TrackEdited)

    correction = await campaign.open_segment(0)
    assert correction["id"] != looked["id"]
    assert correction["tracks"] == [track("a"), track("b")]
    theirs, ours = [
        await ok(client.get(f"/api/jobs/{j['id']}/paths"))
        for client, j in ((worker, job), (campaign.operator, correction))
    ]
    assert [path["boxes"] for path in ours["paths"]] == [path["boxes"] for path in theirs["paths"]]
    assert await emitted(campaign.context, TrackEdited) == edits

    await ok(save(campaign.operator, correction, track("c"), delete=["b"]))
    await campaign.finish(campaign.operator, correction)
    assert sorted(await current_tracks(campaign)) == ["a", "c"]
    assert len(await all_rows(campaign.context, SubmittedTrack)) == 4


async def test_a_late_worker_is_accepted_but_does_not_undo_the_operators_work(campaign):
    worker, job = await campaign.worker()
    await campaign.finish(campaign.operator, await campaign.open_segment(0), track("operators"))
    await campaign.finish(worker, job, track("workers"))
    assert (await ok(worker.get(f"/api/jobs/{job['id']}")))["state"] == "accepted"
    assert await current_tracks(campaign) == ["operators"]


async def test_a_check_delivered_twice_accepts_once(campaign):
    worker, job = await campaign.worker()
    await campaign.submit(worker, job)
    (event,) = await emitted(campaign.context, JobSubmitted)
    await asyncio.gather(check_job(campaign.context, event), check_job(campaign.context, event))
    assert len(await emitted(campaign.context, SegmentChanged)) == 1


async def test_pay_follows_the_terms_at_the_lease_and_skips_what_does_not_count(campaign):
    rates = {"base_cents": 5, "completion_cents": 2, "object_cents": 10, "label_cents": {"car": 30}}
    await campaign.change_project(rates=rates, least_box=20, crowd={"budget_cents": 10_000})
    await ok(
        campaign.operator.patch(
            f"/api/videos/{campaign.video.id}", json={"ignore_regions": [[300, 0, 640, 480]]}
        )
    )
    worker, job = await campaign.worker()
    await campaign.change_project(rates={"base_cents": 1}, least_box=500)

    unpaid = [
        track("small", keys=[(0, (0, 0, 19, 19))]),
        track("ignored", keys=[(0, (290, 0, 330, 50))]),
        track("never-seen", outside=steps((0, True))),
    ]
    saved = await ok(save(worker, job, track("a"), track("b", "car"), *unpaid))
    assert (saved["pay"]["cents"], saved["pay"]["objects"]) == (47, 2)
    assert saved["uncounted"] == ["small", "ignored", "never-seen"]
    await campaign.finish(worker, job)
    assert (await campaign.listed_segments())[0]["jobs"][0]["earned_cents"] == 47
    assert "Paid work" in await refused(
        campaign.operator.delete(f"/api/videos/{campaign.video.id}?discard_work=true"), 409
    )


async def test_ones_own_tracks_carry_over_and_nobody_elses(campaign):
    worker, job = await campaign.worker()
    through = track(
        "through",
        keys=[(0, (0, 0, 40, 40)), (95, (95, 0, 135, 40))],
        occluded=steps((20, True), (93, False)),
        attributes={"pose": steps((0, "sitting"), (30, "standing"))},
    )
    await campaign.finish(worker, job, through, track("left", outside=steps((90, True))))
    assert (await campaign.open_segment(1))["carry_over"] == []

    following = await ok(worker.post("/api/work"))
    expected = track(
        "through",
        keys=[(0, (90, 0, 130, 40)), (5, (95, 0, 135, 40))],
        occluded=steps((0, True), (3, False)),
        attributes={"pose": steps((0, "standing"))},
        continues={"job": job["id"], "track": "through"},
    )
    assert (following["tracks"], following["carry_over"]) == ([], [expected])
    await ok(save(worker, following, expected))
    assert (await ok(worker.post("/api/work")))["carry_over"] == []
    assert (await campaign.worker())[1]["carry_over"] == []
