import pytest

from keytrack.domain.events import SegmentChanged, WorkerBlocked
from keytrack.infra.db.tables.jobs import CurrentSubmission, Job
from keytrack.infra.db.tables.work import SubmittedTrack
from keytrack_turk.blocking import redo_blocked_work
from tests.support.gateway import ok, refused, steps, track
from tests.support.rows import all_rows, emitted

TRUTH = [
    track("truth-a", keys=[(0, (111, 10, 150, 90))]),
    track("truth-b", "car", keys=[(0, (333, 200, 420, 260))]),
]
RIGHT = [{**one, "id": f"w{place}"} for place, one in enumerate(TRUTH)]


async def make_gold(campaign, *numbers, practice=False):
    for number in numbers:
        await campaign.finish(campaign.operator, await campaign.open_segment(number), *TRUTH)
        await ok(
            campaign.operator.put(
                f"/api/segments/{campaign.segments[number].id}/gold", json={"practice": practice}
            )
        )


async def kind_of(campaign, job):
    return next(row.kind for row in await all_rows(campaign.context, Job) if row.id == job["id"])


async def workers(campaign):
    return {worker["name"]: worker for worker in await ok(campaign.operator.get(f"{campaign.url}/workers"))}


@pytest.fixture(autouse=True)
def _ignore_haste(monkeypatch):
    """A test's pace is erratic, which would rightly draw extra checks."""
    monkeypatch.setattr("keytrack_turk.quality.record.HASTY_SHARE", 0)


async def test_a_new_worker_must_pass_a_test_that_looks_like_real_work(campaign):
    await campaign.change_project(
        rates={"base_cents": 10, "object_cents": 5}, crowd={"budget_cents": 1000, "recheck_share": 0}
    )
    await make_gold(campaign, 11)
    stitched = await emitted(campaign.context, SegmentChanged)
    worker, test = await campaign.worker()
    assert await kind_of(campaign, test) == "test"

    sent_back = [
        await campaign.finish(worker, test, RIGHT[0]),
        await campaign.finish(worker, test, {**RIGHT[1], "label": "person"}),
    ]
    assert [(job["state"], len(job["tracks"])) for job in sent_back] == [("leased", 1), ("leased", 2)]
    assert sent_back[0]["advice"] == sent_back[1]["advice"] is not None
    assert (await ok(worker.post("/api/work")))["id"] == test["id"]
    assert (await ok(worker.get("/api/earnings")))["owed_cents"] == 0

    passed = await campaign.finish(worker, test, *RIGHT)
    assert (passed["state"], passed["advice"], bool(passed["thanks"])) == ("accepted", None, True)
    assert (await ok(worker.get("/api/earnings")))["owed_cents"] == 20
    assert await emitted(campaign.context, SegmentChanged) == stitched
    assert "truth" not in repr((test, sent_back[0]["tracks"], passed))

    real = await ok(worker.post("/api/work"))
    assert await kind_of(campaign, real) == "pool"
    assert repr(real).replace(real["id"], test["id"]) == repr(test)
    (gold,) = await ok(campaign.operator.get(f"{campaign.url}/gold"))
    assert (gold["tried"], gold["passed"], gold["passed_at_once"]) == (1, 1, 0)
    assert gold["most_failed"] == [{"number": 2, "label": "car", "first_frame": 0, "failures": 1}]


async def test_leaving_a_test_leads_to_another_and_never_to_real_work(campaign):
    await make_gold(campaign, 10, 11)
    worker = campaign.gateway.client(await campaign.join())
    for _ in range(3):
        job = await ok(worker.post("/api/work"))
        assert await kind_of(campaign, job) == "test"
        await ok(worker.post(f"/api/jobs/{job['id']}/return", json={"reason": "Too hard"}))
    assert len({job.segment_id for job in await all_rows(campaign.context, Job) if job.kind == "test"}) == 2
    assert (await ok(campaign.operator.get(f"{campaign.url}/crowd")))["on_offer"] == 10


async def test_gold_needs_an_operators_objects(campaign):
    worker, job = await campaign.worker()
    await campaign.finish(worker, job, track())
    await campaign.finish(campaign.operator, await campaign.open_segment(1))
    for number, cause in enumerate(("operator's own work", "no objects", "operator's own work")):
        assert cause in await refused(
            campaign.operator.put(f"/api/segments/{campaign.segments[number].id}/gold", json={}), 409
        )


async def test_practice_shows_its_answer_and_earns_nothing(campaign):
    await campaign.change_project(rates={"base_cents": 10}, crowd={"budget_cents": 1000})
    await make_gold(campaign, 10, practice=True)
    await make_gold(campaign, 11)
    worker, test = await campaign.worker()
    assert (test["has_practice"], test["answer"]) == (True, None)
    practice = await ok(worker.post("/api/practice"))
    assert [answer["boxes"][0][:4] for answer in practice["answer"]] == [
        one["keys"][0]["box"] for one in TRUTH
    ]
    assert (await campaign.finish(worker, practice, RIGHT[0]))["advice"]
    assert (await campaign.finish(worker, practice, *RIGHT))["state"] == "accepted"
    (seen,) = (await workers(campaign)).values()
    assert (seen["qualified"], seen["totals"]["owed_cents"]) == (False, 0)
    assert (await ok(worker.post("/api/work")))["id"] == test["id"]


async def test_a_cheat_is_paid_for_hidden_gold_and_flagged_by_it(campaign, monkeypatch):
    # Where rechecks fall is drawn from a random id, and has a test of its own.
    monkeypatch.setattr("keytrack.workflow.leasing.hidden_gold.rechecks_due", lambda *_: 1)
    monkeypatch.setattr("keytrack.workflow.leasing.hidden_gold.has_lead_in", lambda *_: False)
    await campaign.change_project(
        rates={"base_cents": 10}, crowd={"budget_cents": 1000, "recheck_share": 0.5}
    )
    await make_gold(campaign, 5, 7, 9, 11)
    for name, later in (("careful", RIGHT), ("cheat", RIGHT[:1])):
        worker = campaign.gateway.client(await campaign.join(name))
        for number in range(4):
            job = await campaign.finish(
                worker, await ok(worker.post("/api/work")), *(later if number else RIGHT)
            )
            assert (job["state"], job["advice"]) == ("accepted", None)
    seen = await workers(campaign)
    assert list(seen) == ["cheat", "careful"]
    assert "hidden gold" in seen["cheat"]["flags"][0]
    assert (seen["careful"]["flags"], seen["careful"]["score"]) == ([], 1)
    assert [worker["totals"]["owed_cents"] for worker in seen.values()] == [40, 40]
    golds = [
        (job.holder_id, job.segment_id)
        for job in await all_rows(campaign.context, Job)
        if job.kind in ("test", "recheck")
    ]
    assert len(set(golds)) == len(golds)


async def test_cheats_do_not_excuse_each_other(campaign, monkeypatch):
    monkeypatch.setattr("keytrack.workflow.leasing.hidden_gold.rechecks_due", lambda *_: 1)
    monkeypatch.setattr("keytrack.workflow.leasing.hidden_gold.has_lead_in", lambda *_: False)
    await make_gold(campaign, 5, 7, 9, 11)
    cheats = [campaign.gateway.client(await campaign.join(name)) for name in "abc"]
    for tracks in (RIGHT, [], [], []):
        for cheat in cheats:
            await campaign.finish(cheat, await ok(cheat.post("/api/work")), *tracks)
    assert all(worker["flags"] for worker in (await workers(campaign)).values())


@pytest.mark.parametrize("before", ["pool", "recheck", "lead_in"])
async def test_tracks_carry_over_into_a_recheck_as_into_real_work(campaign, monkeypatch, before):
    """The segment before the gold is unfinished, gold itself, or finished."""
    monkeypatch.setattr(
        "keytrack.workflow.leasing.recheck_schedule.is_recheck", lambda _, number, __: number == 0
    )
    monkeypatch.setattr("keytrack.workflow.leasing.hidden_gold.has_lead_in", lambda _, number: number == 0)
    await campaign.change_project(rates={"base_cents": 10}, crowd={"budget_cents": 1000})
    await make_gold(campaign, 11)
    worker, test = await campaign.worker()
    await campaign.finish(worker, test, *RIGHT)
    await make_gold(campaign, 6)
    if before == "recheck":
        await make_gold(campaign, 5)
    if before != "pool":
        finished = await campaign.open_segment(4 if before == "recheck" else 5)
        await campaign.finish(campaign.operator, finished, track("other"))
    results = len(await all_rows(campaign.context, CurrentSubmission))

    seen = []
    for _ in range(3):
        job = await ok(worker.post("/api/work"))
        seen.append((await kind_of(campaign, job), len(job["carry_over"])))
        assert (await campaign.finish(worker, job, *RIGHT))["state"] == "accepted"
    assert seen == [(before, 0), ("recheck", 2), ("pool", 2)]
    assert len(await all_rows(campaign.context, CurrentSubmission)) == results + 1 + (before == "pool")
    assert (await ok(worker.get("/api/earnings")))["owed_cents"] == 40


async def test_no_unpublished_segment_is_shown_as_a_lead_in(campaign, monkeypatch):
    monkeypatch.setattr("keytrack.workflow.leasing.hidden_gold.rechecks_due", lambda *_: 1)
    monkeypatch.setattr("keytrack.workflow.leasing.hidden_gold.has_lead_in", lambda *_: True)
    await make_gold(campaign, 11)
    worker, test = await campaign.worker()
    await campaign.finish(worker, test, *RIGHT)
    await make_gold(campaign, 6)
    await campaign.finish(campaign.operator, await campaign.open_segment(5), track())
    await ok(campaign.publication("withdraw"))
    await ok(campaign.publication("pilot", segments=1))
    assert await kind_of(campaign, await ok(worker.post("/api/work"))) == "recheck"


async def test_a_block_closes_the_link_to_newcomers_alone(campaign):
    await campaign.join("cheat")
    careful = await campaign.join("careful")
    await ok(campaign.operator.post(f"/api/workers/{(await workers(campaign))['cheat']['id']}/block"))
    again = {"invitation": campaign.invitation["secret"], "name": "Someone else"}
    assert "nobody new" in await refused(campaign.gateway.client().post("/api/workers", json=again), 403)
    assert await ok(campaign.gateway.client(await campaign.join(previous_token=careful)).post("/api/work"))

    campaign.invitation = await ok(campaign.operator.post(f"{campaign.url}/invitations", json={}))
    assert (await campaign.worker())[1]
    listed = await ok(campaign.operator.get(f"{campaign.url}/invitations"))
    assert [invitation["closed"] for invitation in listed] == [True, False]


async def test_overlaps_and_broken_tracks_lower_a_score_for_free(campaign):
    halves = [
        {**RIGHT[0], "outside": steps((50, True))},
        track("rest", keys=[(50, RIGHT[0]["keys"][0]["box"])]),
    ]
    for name, tracks in (("careful", RIGHT), ("skips", RIGHT[:1]), ("splits", [*halves, RIGHT[1]])):
        worker = campaign.gateway.client(await campaign.join(name))
        await campaign.finish(worker, await ok(worker.post("/api/work")), *tracks)
    seen = await workers(campaign)
    assert max(seen["skips"]["score"], seen["splits"]["score"]) < seen["careful"]["score"] == 1


@pytest.mark.parametrize("case", ["omitted", "left early", "switched off", "alone"])
async def test_a_segment_that_lacks_its_neighbours_object_is_done_once_more(campaign, case):
    await make_gold(campaign, 11)
    for number in range(2, 11):
        await campaign.finish(campaign.operator, await campaign.open_segment(number), RIGHT[0])
    await campaign.change_project(crowd={"recheck_share": 0, "redo_omissions": case != "switched off"})
    qualified = []
    for _ in range(1 if case == "alone" else 3):
        worker, test = await campaign.worker()
        await campaign.finish(worker, test, *RIGHT)
        qualified.append(worker)

    async def work(worker, *tracks):
        await campaign.finish(worker, await ok(worker.post("/api/work")), *tracks)
        status = await ok(campaign.operator.get(f"{campaign.url}/crowd"))
        return status["on_offer"], status["finished"]

    brief = {**RIGHT[1], "outside": steps((97, True))}
    await work(qualified[0], RIGHT[0], brief if case == "left early" else RIGHT[1])
    assert await work(qualified[0], RIGHT[0]) == (case == "omitted", 12)
    if case == "omitted":
        assert await ok(qualified[0].post("/api/work")) is None
        assert await work(qualified[1], {**RIGHT[0], "id": "second"}) == (0, 12)
        current = {row.submission_id for row in await all_rows(campaign.context, CurrentSubmission)}
        tracks = await all_rows(campaign.context, SubmittedTrack)
        assert "second" in {row.id for row in tracks if row.submission_id in current}


async def test_blocking_redoes_the_work_but_keeps_it_and_its_pay(campaign):
    await campaign.change_project(rates={"base_cents": 10}, crowd={"budget_cents": 1000})
    worker, job = await campaign.worker()
    await campaign.finish(worker, job, track())
    (seen,) = (await workers(campaign)).values()
    (sample,) = await ok(campaign.operator.get(f"/api/workers/{seen['id']}/samples"))
    assert [(frame["frame"], frame["boxes"][0]["box"]) for frame in sample["frames"]] == [
        (n, [10, 10, 50, 90]) for n in (12, 37, 62, 87)
    ]

    await campaign.submit(
        worker, await ok(worker.post("/api/work"))
    )  # Still in checking when the block comes.
    await ok(campaign.operator.post(f"/api/workers/{seen['id']}/block"))
    (event,) = await emitted(campaign.context, WorkerBlocked)
    for _ in range(2):
        await redo_blocked_work(campaign.context, event)
        await campaign.check_all()

    await refused(worker.post("/api/work"), 403)
    assert (await ok(worker.get("/api/earnings")))["owed_cents"] == 20
    assert await all_rows(campaign.context, CurrentSubmission) == []
    assert len(await all_rows(campaign.context, SubmittedTrack)) == 1
    assert [event.segment_id for event in await emitted(campaign.context, SegmentChanged)] == [
        campaign.segments[0].id
    ] * 2
    status = await ok(campaign.operator.get(f"{campaign.url}/crowd"))
    assert (status["on_offer"], status["reserved_cents"]) == (12, 0)
