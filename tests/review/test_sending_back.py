import asyncio

import pytest

from keytrack.infra.db.tables.money import Payment
from tests.review.fixture import still
from tests.support.gateway import ok, refused
from tests.support.rows import all_rows


@pytest.fixture
async def paid(project):
    await project.change_project(rates={"base_cents": 10, "object_cents": 5}, crowd={"budget_cents": 10_000})
    return project


async def booked(project):
    return sum(payment.cents for payment in await all_rows(project.context, Payment))


async def test_an_invited_worker_gets_their_tracks_and_the_note_and_is_paid_for_what_they_add(paid):
    worker = await paid.work([still("a", 0)], [still("a", 0)])
    in_hand, owed = await ok(worker.post("/api/work")), await booked(paid)
    assert owed == 30
    await paid.correct(0, still("a", 3))
    assert await ok(paid.send_back(0, " The <b>cyclist</b> has no box. ")) == {"to": "worker"}
    await paid.stitch()
    assert (await paid.ids())[0] == {}

    assert (await ok(worker.post("/api/work")))["id"] == in_hand["id"]
    await ok(worker.post(f"/api/jobs/{in_hand['id']}/return", json={"reason": "Later."}))
    _, job = await paid.worker()
    assert job["tracks"] == []
    again = await ok(worker.post("/api/work"))
    assert again["advice"].endswith(": The <b>cyclist</b> has no box.")
    assert (again["tracks"], again["pay"]["cents"]) == ([still("a", 3)], 0)

    done = await paid.finish(worker, again, still("a", 4), still("cyclist", 200, stop=70))
    await paid.stitch()
    assert (await paid.ids())[:2] == [{4: 1, 200: 2}, {0: 1}]
    assert (done["pay"]["cents"], await booked(paid)) == (5, owed + 5)
    (seen,) = [each for each in await ok(paid.operator.get(f"{paid.url}/workers")) if each["jobs"]]
    assert (seen["jobs"], seen["objects"], (await ok(worker.get("/api/earnings")))["jobs"]) == (2, 3, 2)
    versions = await ok(paid.reviewer.get(paid.of_segment(0, "versions")))
    assert [(v["current"], bool(v["note"])) for v in versions] == [
        (False, True),
        (False, True),
        (True, False),
    ]


@pytest.mark.parametrize("why", ["asked", "revoked", "handed back"])
async def test_otherwise_someone_else_starts_afresh_and_is_paid(paid, why):
    worker = await paid.work([still("a", 0)])
    if why == "revoked":
        await ok(paid.operator.delete(f"/api/invitations/{paid.invitation['id']}"))
        paid.invitation = await ok(paid.operator.post(f"{paid.url}/invitations", json={}))
    sent = await ok(paid.send_back(0, to_pool=why == "asked"))
    assert sent["to"] == ("worker" if why == "handed back" else "pool")
    if why == "handed back":
        job = await ok(worker.post("/api/work"))
        await ok(worker.post(f"/api/jobs/{job['id']}/return", json={"reason": "No time."}))

    other, job = await paid.worker()
    assert (job["tracks"], job["advice"]) == ([], None)
    await paid.finish(other, job, still("b", 100))
    await paid.stitch()
    assert list((await paid.ids())[0]) == [100]
    assert await booked(paid) == 30


async def test_the_pay_for_what_they_may_add_is_reserved_or_else_it_waits_in_the_pool(paid):
    await paid.work([still("a", 0)], [still("a", 0)])
    await paid.change_project(crowd={"budget_cents": 30 + 25 * 5})
    assert [(await ok(paid.send_back(number)))["to"] for number in range(2)] == ["worker", "pool"]
    assert (await ok(paid.operator.get(f"{paid.url}/crowd")))["free_cents"] == 0


async def test_two_who_send_back_at_once_make_one_job(project):
    await project.work([still("a", 0)])
    replies = await asyncio.gather(project.send_back(0), project.send_back(0))
    assert sorted(reply.status_code for reply in replies) == [200, 409]
    assert [job["state"] for job in (await project.listed_segments())[0]["jobs"]] == ["discarded", "leased"]


async def test_it_needs_a_note_and_finished_work(project):
    await project.work([still("a", 0)])
    await refused(project.send_back(0, "  "), 422)
    await refused(project.send_back(0, "a\0"), 422)
    assert "no finished work" in await refused(project.send_back(1), 409)


async def test_a_gold_segments_truth_is_neither_sent_back_nor_changed_by_a_reviewer(project):
    await project.finish(project.operator, await project.open_segment(0), still("a", 0))
    opened_before = await ok(project.reviewer.post(project.of_segment(0, "job")))
    await ok(project.operator.put(project.of_segment(0, "gold"), json={}))
    assert "gold" in await refused(project.send_back(0), 409)
    await refused(project.operator.post(project.of_segment(0, "send-back"), json={"note": "No."}), 409)
    await refused(project.reviewer.post(project.of_segment(0, "job")), 403)
    url = f"/api/jobs/{opened_before['id']}"
    seen = {"revision": 0, "paths": (await ok(project.reviewer.get(f"{url}/paths")))["current"]}
    await refused(project.reviewer.post(f"{url}/submission", json=seen), 403)
    assert (await ok(project.reviewer.get(project.of_video("outline"))))["gold"] == [0]
