from datetime import timedelta

from keytrack.infra.db.tables.jobs import Job
from keytrack.workflow.budget import lock_project
from keytrack.workflow.current import discard
from keytrack_turk import assignments
from tests.support.gateway import ok, refused, save, track


async def test_work_counts_and_is_paid_only_once_it_is_handed_in(stall):
    visit = await stall.work(hand_in=False)
    await stall.chores(2)
    assert ((await stall.get("crowd"))["finished"], await stall.books()) == (0, [])
    assert (await stall.enter(visit.slot)).job["finish"] == visit.job["finish"]
    stall.site.hand_in(visit.slot, **visit.job["finish"])
    await stall.chores(2)
    assert ((await stall.get("crowd"))["finished"], await stall.books()) == (1, [150, 40])
    assert (await ok(visit.client.get("/api/earnings")))["paid_cents"] == 190


async def test_a_false_claim_leaves_nothing_behind_and_shuts_nobody_out(stall):
    await stall.chores()
    slot = stall.accept()
    stall.site.give_back(slot)
    await refused(stall.claim(slot), 403)
    await refused(stall.claim(slot, assignment="3MADEUP"), 403)
    assert await stall.get("workers") == []
    slot = stall.accept(market_id=slot.market_id)
    await refused(stall.claim(slot, worker="nobody"), 403)
    assert (await stall.enter(slot)).job
    assert [worker["name"] for worker in await stall.get("workers")] == [slot.worker]


async def test_prolific_admits_nobody_under_anothers_id(stall):
    await stall.chores()
    await refused(stall.claim(stall.accept(), worker=stall.site.worker_id(2)), 403)


async def test_mturk_work_under_anothers_id_is_neither_paid_nor_used(stall):
    honest = await stall.work(1)
    await stall.chores()
    forger = await stall.enter(stall.accept(2), worker=honest.slot.worker)
    await refused(forger.client.get(f"/api/jobs/{honest.job['id']}"), 404)
    assert (await ok(forger.client.get("/api/earnings")))["paid_cents"] == 0
    await stall.finish(forger)
    await stall.chores(2)
    status = await stall.get("crowd")
    assert (status["finished"], status["on_offer"], await stall.books()) == (1, 2, [150, 40])


async def test_mturk_hits_outlast_people_who_look_and_leave(stall):
    await stall.chores()
    hit = stall.site.open_to(stall.site.worker_id(1))[0]
    for number in range(1, 6):
        visit = await stall.enter(stall.accept(number, hit))
        assert visit.job
        if number == 1:
            first = visit
            await ok(save(visit.client, visit.job, track()))
        stall.site.give_back(visit.slot)
    assert (await ok(first.client.get(f"/api/jobs/{first.job['id']}")))["state"] == "leased"


async def test_a_job_that_was_given_back_on_the_market_returns_to_the_pool(stall, monkeypatch):
    monkeypatch.setattr(assignments, "IDLE", timedelta(0))
    await stall.chores()
    leaver, stayer = [await stall.enter(stall.accept(number)) for number in (1, 2)]
    stall.site.give_back(leaver.slot)
    await stall.chores()
    states = [(await ok(v.client.get(f"/api/jobs/{v.job['id']}")))["state"] for v in (leaver, stayer)]
    assert (states, (await stall.get("crowd"))["on_offer"]) == (["returned", "leased"], 2)


async def test_a_slot_gets_no_second_job_when_its_first_is_thrown_out(stall):
    visit = await stall.work()
    await stall.chores()
    async with stall.campaign.context.db.write() as transaction:
        await lock_project(transaction, stall.campaign.video.project_id)
        await discard(transaction, await transaction.get_one(Job, visit.job["id"]), "Sent back.")
        await transaction.commit()
    assert await ok(visit.client.post("/api/work")) is None


async def test_a_worker_who_is_blocked_after_submitting_is_paid_and_sees_no_more_offers(stall):
    visit = await stall.work(hand_in=False)
    (worker,) = await stall.get("workers")
    await ok(stall.campaign.operator.post(f"/api/workers/{worker['id']}/block"))
    stall.site.hand_in(visit.slot, **(await ok(visit.client.get(f"/api/jobs/{visit.job['id']}")))["finish"])
    await stall.chores()
    await stall.campaign.check_all()
    await stall.chores()
    assert (await stall.books(), (await stall.get("crowd"))["finished"]) == ([150, 40], 0)
    assert stall.free_slots() > 0
    assert stall.site.open_to(visit.slot.worker) == []


async def test_passing_gold_is_paid_and_grants_the_qualification(stall):
    campaign = stall.campaign
    await campaign.finish(campaign.operator, await campaign.open_segment(2), track())
    await ok(campaign.operator.put(f"/api/segments/{campaign.segments[2].id}/gold", json={}))
    visit = await stall.work(objects=2, hand_in=False)
    assert (visit.job["finish"], bool(visit.job["advice"])) == (None, True)
    await ok(save(visit.client, visit.job, revision=1, delete=["b"]))
    await stall.finish(visit, objects=1)
    await stall.chores(2)
    assert (await stall.books(), list(stall.site.members().values())) == ([150, 20], [{visit.slot.worker}])
