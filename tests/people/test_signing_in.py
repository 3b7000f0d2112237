import asyncio
from datetime import timedelta

from sqlmodel import update

from keytrack.infra.db.columns import now
from keytrack.infra.db.tables.jobs import Job
from tests.review.fixture import still
from tests.support.gateway import ok, refused, save


def join(team, name, invitation=None, **more):
    body = {"invitation": (invitation or team.invitation)["secret"], "name": name, **more}
    return team.gateway.client().post("/api/workers", json=body)


async def test_a_personal_link_works_anywhere_until_it_is_reissued_or_ended(team):
    joined = await ok(join(team, "Ann"))
    at_home, at_work = team.gateway.client(joined["token"]), await team.sign_in(joined["link"]["secret"])
    job = await ok(at_home.post("/api/work"))
    assert (await ok(at_work.post("/api/work")))["id"] == job["id"]
    await refused(team.gateway.client(joined["link"]["secret"]).post("/api/work"), 401)

    link = f"/api/workers/{await team.person_id('Ann')}/link"
    reissued = await ok(team.operator.post(link))
    await refused(at_home.post("/api/work"), 401)
    await refused(at_work.post("/api/work/link"), 401)
    await refused(at_home.post("/api/sessions/personal", json={"secret": joined["link"]["secret"]}), 401)
    await refused(join(team, "Ann", previous_token=joined["token"], if_name_taken="refuse"), 409)
    again = await team.sign_in(reissued["secret"])
    assert (await ok(again.post("/api/work")))["id"] == job["id"]

    own = await ok(again.post("/api/work/link"))
    await refused(again.post("/api/sessions/personal", json={"secret": reissued["secret"]}), 401)
    await team.sign_in(own["secret"])
    await ok(team.operator.delete(link))
    await refused(again.post("/api/work"), 401)
    await refused(again.post("/api/sessions/personal", json={"secret": own["secret"]}), 401)


async def test_a_link_admits_no_more_than_its_seats(team):
    invitation = await ok(team.operator.post(f"{team.url}/invitations", json={"seats": 2}))
    replies = await asyncio.gather(*(join(team, "Ann", invitation) for _ in range(5)))
    admitted = [reply.json() for reply in replies if reply.is_success]
    assert sorted(each["name"] for each in admitted) == ["Ann", "Ann (2)"]
    assert "seat" in await refused(join(team, "Bo", invitation), 403)
    await ok(join(team, "Ann", invitation, previous_token=admitted[0]["token"]))
    changed = await ok(team.operator.patch(f"/api/invitations/{invitation['id']}", json={"seats": 3}))
    assert (changed["joined"], changed["seats"]) == (2, 3)
    await ok(join(team, "Bo", invitation))


async def test_a_payout_tells_two_anns_apart(team):
    await team.change_project(rates={"base_cents": 10}, crowd={"budget_cents": 1000})
    for name in ("Ann", "ann"):
        worker = team.gateway.client((await ok(join(team, name)))["token"])
        job = await ok(worker.post("/api/work"))
        assert job["rates"]["base_cents"] == 10
        await team.finish(worker, job, still("a", 10))
    await refused(team.operator.post(f"{team.url}/workers", json={"name": "ANN"}), 409)
    payout = await ok(team.operator.post(f"{team.url}/payouts"))
    rows = (await team.operator.get(f"/api/payouts/{payout['id']}/csv")).text.splitlines()[1:]
    assert [row.split(",")[1] for row in rows] == ['"Ann"', '"ann (2)"']

    assert (await team.change_project(rates={"base_cents": 0}))["paid"]
    assert not (await ok(team.reviewer.get(team.url)))["paid"]


async def test_reopening_a_job_renews_its_lease(team):
    await ok(team.assign(await team.person_id("Reviewer 1"), 1, 2, 3, 4))
    ann, job = await team.worker()
    async with team.context.db.write() as transaction:
        await transaction.exec(update(Job).values(active_at=now() - timedelta(days=1)))
        await transaction.commit()
    assert (await ok(ann.post("/api/work")))["id"] == job["id"]
    assert (await team.worker())[1] is None
    await ok(save(ann, job, still("a", 10)))
