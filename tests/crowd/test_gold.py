from itertools import count

import pytest

from keytrack.domain.events import SegmentChanged, WorkerBlocked
from keytrack.infra.db.tables.jobs import CurrentSubmission, Job
from keytrack.infra.db.tables.paths import EarlierPath, PathRow
from keytrack.infra.db.tables.work import Submission, SubmittedTrack, TrackRow
from keytrack_turk.blocking import redo_blocked_work
from tests.support.gateway import ok, refused, save, steps, track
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


_shifts = count(1)


def by_hand(tracks=RIGHT):
    """The same tracks, with boxes that nobody else has drawn."""
    shift = next(_shifts) / 1000
    return [
        {**one, "keys": [{**key, "box": [side + shift for side in key["box"]]} for key in one["keys"]]}
        for one in tracks
    ]


async def qualified(campaign, name="Simulated worker"):
    worker = campaign.gateway.client(await campaign.join(name))
    assert (await do(campaign, worker, *by_hand()))["state"] == "accepted"
    return worker


async def do(campaign, worker, *tracks):
    return await campaign.finish(worker, await ok(worker.post("/api/work")), *tracks)


async def hand_back(worker, reason="Too hard"):
    job = await ok(worker.post("/api/work"))
    await ok(worker.post(f"/api/jobs/{job['id']}/return", json={"reason": reason}))


async def no_job(worker):
    return (await worker.post("/api/work")).headers.get("Keytrack-Reason")


async def crowd(campaign):
    return await ok(campaign.operator.get(f"{campaign.url}/crowd"))


async def segments_of(campaign, kind):
    numbers = {segment.id: segment.number for segment in campaign.segments}
    jobs = [job for job in await all_rows(campaign.context, Job) if job.kind == kind]
    return [numbers[job.segment_id] for job in sorted(jobs, key=lambda job: job.leased_at)]


@pytest.fixture
def always_rechecked(monkeypatch):
    """Where rechecks fall is drawn from a random id, and has tests of its own."""
    monkeypatch.setattr("keytrack.workflow.leasing.rechecks.is_recheck_due", lambda *_: True)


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


async def test_spare_accounts_see_only_the_test_and_three_hand_backs_stop_one(campaign):
    await make_gold(campaign, 9, 10, 11)
    for name in ("Ann", "Bo"):
        worker = campaign.gateway.client(await campaign.join(name))
        for number in range(3):
            await hand_back(worker, f"Too dark {number}")
        assert await no_job(worker) == "flagged"
    assert await segments_of(campaign, "test") == [9] * 6
    assert [gold["is_test"] for gold in await ok(campaign.operator.get(f"{campaign.url}/gold"))] == [
        True,
        False,
        False,
    ]
    seen, status = (await workers(campaign))["Bo"], await crowd(campaign)
    assert (seen["standing"], seen["left_test"], status["on_offer"]) == ("flagged", "Too dark 2", 9)
    assert "block or clear" in status["warnings"][0]

    await ok(campaign.operator.post(f"/api/workers/{seen['id']}/clear"))
    assert (await workers(campaign))["Bo"]["standing"] == "left the test"
    await do(campaign, worker, RIGHT[0])
    assert (await workers(campaign))["Bo"]["standing"] == "failed the test"
    await do(campaign, worker, *RIGHT)
    assert (await workers(campaign))["Bo"]["standing"] == "qualified"
    await ok(campaign.operator.delete(f"/api/invitations/{campaign.invitation['id']}"))
    assert (await workers(campaign))["Bo"]["standing"] == "revoked"


@pytest.mark.parametrize("disguised", [False, True])
async def test_joining_again_and_again_for_the_tests_pay(campaign, disguised):
    await campaign.change_project(rates={"base_cents": 10}, crowd={"budget_cents": 120})
    await make_gold(campaign, 11)
    for name in "abcde":
        worker = campaign.gateway.client(await campaign.join(name))
        if test := await ok(worker.post("/api/work")):
            await campaign.finish(worker, test, *(by_hand() if disguised else RIGHT))
    status, flagged = (
        await crowd(campaign),
        [one for one in (await workers(campaign)).values() if one["flags"]],
    )
    assert (status["totals"]["owed_cents"], len(flagged)) == ((30, 0) if disguised else (10, 2))
    assert await no_job(worker) == "no-test"
    assert "Newcomers must wait" in status["obstacles"][0]


async def test_empty_jobs_are_stopped_even_after_all_the_gold_was_seen(campaign):
    await make_gold(campaign, 11)
    assert "no unseen segment" in (await crowd(campaign))["warnings"][0]
    worker = await qualified(campaign)
    while job := await ok(worker.post("/api/work")):
        await campaign.finish(worker, job)
    (seen,) = (await workers(campaign)).values()
    assert (seen["standing"], seen["score"], await segments_of(campaign, "recheck")) == (
        "flagged",
        0,
        [11] * 2,
    )
    assert (await crowd(campaign))["finished"] <= 7


HIDING = {"outside": steps((50, True), (60, False))}
GROWING = {"keys": [*TRUTH[1]["keys"], {"frame": 50, "box": [333, 200, 520, 330]}]}


@pytest.mark.parametrize("hard", [HIDING, GROWING], ids=["hiding", "growing"])
async def test_rechecks_are_new_to_a_worker_and_best_where_the_tracker_would_fail(
    campaign, always_rechecked, hard
):
    await make_gold(campaign, 7, 8, 9, 10)
    for number, change in ((8, {"outside": steps((10, True))}), (9, hard)):
        await campaign.finish(
            campaign.operator, await campaign.open_segment(number), TRUTH[0], TRUTH[1] | change
        )
    worker = await qualified(campaign)
    assert (await crowd(campaign))["warnings"] == []
    await hand_back(worker)
    assert "only two unseen segments" in (await crowd(campaign))["warnings"][0]
    for _ in range(2):
        await do(campaign, worker, *by_hand())
    first, *others = await segments_of(campaign, "recheck")
    assert (first, sorted(others)) == (9, [8, 10])


async def test_gold_whose_objects_no_longer_count_tests_nobody(campaign):
    await make_gold(campaign, 10, 11)
    worker, test = await campaign.worker()
    job = await campaign.open_segment(10)
    await ok(save(campaign.operator, job, delete=[one["id"] for one in job["tracks"]]))
    await campaign.finish(campaign.operator, job)
    await campaign.finish(worker, test)
    await ok(worker.post("/api/work"))
    assert await segments_of(campaign, "test") == [10, 11]

    await ok(
        campaign.operator.patch(
            f"/api/videos/{campaign.video.id}", json={"ignore_regions": [[0, 0, 500, 300]]}
        )
    )
    assert all(
        "no objects" in gold["unfit"] for gold in await ok(campaign.operator.get(f"{campaign.url}/gold"))
    )
    await campaign.finish(*await campaign.worker())  # This project lets workers in untested.
    assert await segments_of(campaign, "test") == [10, 11]
    assert not any(worker["qualified"] for worker in (await workers(campaign)).values())


async def test_failing_leaving_and_practising_store_no_more_each_time(campaign):
    await make_gold(campaign, 10, practice=True)
    await make_gold(campaign, 11)
    worker, test = await campaign.worker()

    async def stored():
        tables = (SubmittedTrack, TrackRow, PathRow, EarlierPath, Submission, Job)
        return [len(await all_rows(campaign.context, table)) for table in tables]

    before, sizes = await stored(), []
    for number in range(4):
        await ok(save(worker, test, track(f"t{number}"), revision=number, delete=[f"t{number - 1}"]))
        await campaign.finish(worker, test)
        sizes.append(await stored())
    assert sizes[1] == sizes[3]
    await hand_back(worker)
    assert (await stored())[:4] == before[:4]
    for _ in range(2):
        await campaign.finish(worker, await ok(worker.post("/api/practice")), *RIGHT)
        sizes.append(await stored())
    assert sizes[-2] == sizes[-1]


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

    url = f"/api/segments/{campaign.segments[10].id}/gold"
    assert "seen this segment's answer" in await refused(campaign.operator.put(url, json={}), 409)
    await ok(campaign.operator.delete(url))
    assert (await ok(worker.get(f"/api/jobs/{practice['id']}")))["answer"] == []


async def test_a_cheat_is_paid_for_hidden_gold_and_flagged_by_it(campaign, always_rechecked):
    await campaign.change_project(rates={"base_cents": 10}, crowd={"budget_cents": 1000})
    await make_gold(campaign, 5, 7, 9, 11)
    for name, later in (("careful", RIGHT), ("cheat", RIGHT[:1])):
        worker = await qualified(campaign, name)
        for _ in range(3):
            job = await do(campaign, worker, *by_hand(later))
            assert (job["state"], job["advice"]) == ("accepted", None)
    seen = await workers(campaign)
    assert list(seen) == ["cheat", "careful"]
    assert seen["cheat"]["flags"] == ["Failed or handed back 3 of 4 gold segments."]
    assert (seen["careful"]["flags"], seen["careful"]["score"]) == ([], 1)
    assert [worker["totals"]["owed_cents"] for worker in seen.values()] == [40, 40]


async def test_cheats_do_not_excuse_each_other(campaign, always_rechecked):
    await make_gold(campaign, 5, 7, 9, 11)
    cheats = [await qualified(campaign, name) for name in "abc"]
    for cheat in cheats * 2:
        await do(campaign, cheat)
    assert all(worker["flags"] for worker in (await workers(campaign)).values())


async def test_gold_that_others_fail_too_is_no_strike(campaign, always_rechecked):
    await make_gold(campaign, 11)
    for name in "abc":
        worker = campaign.gateway.client(await campaign.join(name))
        await do(campaign, worker, RIGHT[0])
        await do(campaign, worker, *by_hand())
    for _ in range(3):
        await do(campaign, worker, RIGHT[0])
    assert await no_job(worker) is None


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


async def test_lacking_a_neighbours_object_lowers_a_score(campaign):
    for name, tracks in (("careful", RIGHT), ("skips", RIGHT[:1])):
        await do(campaign, campaign.gateway.client(await campaign.join(name)), *tracks)
    assert {name: one["score"] for name, one in (await workers(campaign)).items()} == {
        "careful": 1,
        "skips": 0.5,
    }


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
