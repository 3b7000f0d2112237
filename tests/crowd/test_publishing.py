from keytrack.domain.events import SegmentsReady
from keytrack.infra.db.tables.jobs import Job
from keytrack_turk.opening import open_jobs
from tests.support.gateway import CampaignFixture, ok, refused, track
from tests.support.rows import add_segments, add_video, all_rows


async def test_publishing_without_gold_is_a_choice_and_nothing_is_offered_before(context, monkeypatch):
    publication = CampaignFixture.publication
    monkeypatch.setattr(CampaignFixture, "publication", lambda self, *_, **__: self.operator.get("/healthz"))
    campaign = await CampaignFixture.start(context)
    assert "no gold segment" in await refused(publication(campaign, "publish"), 409)
    assert (await campaign.worker())[1] is None
    assert (await ok(publication(campaign, "publish", without_gold=True)))["on_offer"] == 3


async def test_pausing_and_withdrawing_let_work_in_hand_finish(campaign):
    for action, on_offer in (("pause", 11), ("withdraw", 0)):
        worker, job = await campaign.worker()
        await ok(campaign.publication(action, video_id=campaign.video.id))
        assert (await campaign.worker())[1] is None
        assert (await ok(worker.post("/api/work")))["id"] == job["id"]
        assert (await campaign.finish(worker, job, track()))["state"] == "accepted"
        assert (await ok(campaign.publication("resume")))["on_offer"] == on_offer


async def test_a_pilot_resumes_nothing_that_was_published(campaign):
    video = await add_video(campaign.context, project_id=campaign.video.project_id)
    segments = await add_segments(campaign.context, video, [(0, 100, 0), (90, 100, 0)])
    await open_jobs(campaign.context, SegmentsReady(video_id=video.id, segment_ids=[s.id for s in segments]))
    await ok(campaign.publication("pause"))
    assert (await ok(campaign.publication("pilot", segments=1)))["on_offer"] == 1
    await ok(campaign.publication("pause"))
    assert "paused" in await refused(campaign.publication("pilot", segments=1), 409)


async def test_a_pilot_forecasts_the_rest(campaign):
    await ok(campaign.publication("withdraw"))
    await campaign.change_project(
        rates={"base_cents": 10, "object_cents": 20, "paid_objects": 2}, crowd={"budget_cents": 100}
    )
    assert "needs at least 1.60 USD" in await refused(campaign.publication("publish"), 409)
    assert (await ok(campaign.publication("pilot", segments=2)))["on_offer"] == 2
    worker = campaign.gateway.client(await campaign.join())
    while job := await ok(worker.post("/api/work")):
        await campaign.finish(worker, job, track())
    status = await ok(campaign.operator.get(f"{campaign.url}/crowd"))
    assert (status["finished"], status["free_cents"], status["totals"]["owed_cents"]) == (2, 40, 60)
    forecast = status["forecast"]
    assert (forecast["jobs"], forecast["total_cents"], forecast["covered_segments"]) == (2, 360, 1)
    assert forecast["hourly_cents"] == round(
        3600 * 60 / sum(job.seconds for job in await all_rows(campaign.context, Job))
    )


async def test_workers_get_runs_of_three_and_someone_alone_goes_on(campaign):
    places = {segment.id: segment.number for segment in campaign.segments}

    async def take(worker):
        job = await ok(worker.post("/api/work"))
        (row,) = [row for row in await all_rows(campaign.context, Job) if row.id == job["id"]]
        return job, places[row.segment_id]

    first, second = [campaign.gateway.client(await campaign.join()) for _ in range(2)]
    done = []
    for turn in range(7):
        job, number = await take(first)
        done.append(number)
        if turn == 0:
            other, theirs = await take(second)
        elif turn == 4:
            await campaign.finish(second, other)
        await campaign.finish(first, job)
    assert (theirs, done) == (3, [0, 1, 2, 6, 7, 8, 9])


async def test_a_market_needs_a_public_address_a_budget_and_a_reward(campaign):
    def change(**crowd):
        return campaign.operator.patch(
            campaign.url, json={"crowd": {"market": "mturk", "live": True, **crowd}}
        )

    for address in (None, "http://label.example", "https://localhost", "https://192.168.1.4"):
        campaign.context.settings.public_url = type(campaign.context.settings)(public_url=address).public_url
        assert "public HTTPS" in await refused(change(), 422)
    campaign.context.settings.public_url = type(campaign.context.settings)(
        public_url="https://label.example"
    ).public_url
    assert "needs a budget" in await refused(change(), 422)
    await campaign.change_project(rates={"base_cents": 5}, crowd={"budget_cents": 100})
    assert (await ok(change()))["crowd"]["budget_cents"] == 100
