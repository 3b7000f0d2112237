from datetime import timedelta

from keytrack.infra.db.tables.jobs import Job
from keytrack.workflow.current import discard
from keytrack.workflow.locks import lock_project
from keytrack_turk import assignments
from tests.support.gateway import ok, refused, save, track


async def test_work_counts_and_is_paid_only_once_it_is_handed_in(market):
    visit = await market.work(hand_in=False)
    await market.run_periodic_tasks(2)
    assert ((await market.get("crowd"))["finished"], await market.paid_cents()) == (0, [])
    assert (await market.enter(visit.slot)).job["finish"] == visit.job["finish"]
    market.site.hand_in(visit.slot, **visit.job["finish"])
    await market.run_periodic_tasks(2)
    assert ((await market.get("crowd"))["finished"], await market.paid_cents()) == (1, [150, 40])
    assert (await ok(visit.client.get("/api/earnings")))["paid_cents"] == 190


async def test_a_false_claim_leaves_nothing_behind_and_shuts_nobody_out(market):
    await market.run_periodic_tasks()
    slot = market.accept()
    market.site.give_back(slot)
    await refused(market.claim(slot), 403)
    await refused(market.claim(slot, assignment="3MADEUP"), 403)
    assert await market.get("workers") == []
    slot = market.accept(market_id=slot.market_id)
    await refused(market.claim(slot, worker="nobody"), 403)
    assert (await market.enter(slot)).job
    assert [worker["name"] for worker in await market.get("workers")] == [slot.worker]


async def test_prolific_being_busy_turns_nobody_away(market):
    await market.run_periodic_tasks()
    slot, site = market.accept(), market.site
    site.failure_status, site.fails = 429, lambda operation: site.calls["get_submission"] == 1
    assert (await market.enter(slot)).job and site.calls["get_submission"] == 2


async def test_prolific_admits_nobody_under_anothers_id(market):
    await market.run_periodic_tasks()
    await refused(market.claim(market.accept(), worker=market.site.worker_id(2)), 403)


async def test_mturk_work_under_anothers_id_is_neither_paid_nor_used(market):
    honest = await market.work(1)
    await market.run_periodic_tasks()
    forger = await market.enter(market.accept(2), worker=honest.slot.worker)
    await refused(forger.client.get(f"/api/jobs/{honest.job['id']}"), 404)
    assert (await ok(forger.client.get("/api/earnings")))["paid_cents"] == 0
    await market.finish(forger)
    await market.run_periodic_tasks(2)
    status = await market.get("crowd")
    assert (status["finished"], status["on_offer"], await market.paid_cents()) == (1, 2, [150, 40])


async def test_mturk_hits_outlast_people_who_look_and_leave(market):
    await market.run_periodic_tasks()
    hit = market.site.open_to(market.site.worker_id(1))[0]
    for number in range(1, 6):
        visit = await market.enter(market.accept(number, hit))
        assert visit.job
        if number == 1:
            first = visit
            await ok(save(visit.client, visit.job, track()))
        market.site.give_back(visit.slot)
    assert (await ok(first.client.get(f"/api/jobs/{first.job['id']}")))["state"] == "leased"


async def test_a_job_that_was_given_back_on_the_market_returns_to_the_pool(market, monkeypatch):
    monkeypatch.setattr(assignments, "IDLE", timedelta(0))
    await market.run_periodic_tasks()
    leaver, stayer = [await market.enter(market.accept(number)) for number in (1, 2)]
    market.site.give_back(leaver.slot)
    await market.run_periodic_tasks()
    states = [(await ok(v.client.get(f"/api/jobs/{v.job['id']}")))["state"] for v in (leaver, stayer)]
    assert (states, (await market.get("crowd"))["on_offer"]) == (["returned", "leased"], 2)


async def test_a_slot_gets_no_second_job_when_its_first_is_thrown_out(market):
    visit = await market.work()
    await market.run_periodic_tasks()
    async with market.campaign.context.db.write() as transaction:
        await lock_project(transaction, market.campaign.video.project_id)
        await discard(transaction, await transaction.get_one(Job, visit.job["id"]), "Sent back.")
        await transaction.commit()
    assert await ok(visit.client.post("/api/work")) is None


async def test_a_worker_who_is_blocked_after_submitting_is_paid_and_sees_no_more_offers(market):
    visit = await market.work(hand_in=False)
    (worker,) = await market.get("workers")
    await ok(market.campaign.operator.post(f"/api/workers/{worker['id']}/block"))
    market.site.hand_in(visit.slot, **(await ok(visit.client.get(f"/api/jobs/{visit.job['id']}")))["finish"])
    await market.run_periodic_tasks()
    await market.campaign.check_all()
    await market.run_periodic_tasks()
    assert (await market.paid_cents(), (await market.get("crowd"))["finished"]) == ([150, 40], 0)
    assert market.free_slots() > 0
    assert market.site.open_to(visit.slot.worker) == []


async def test_passing_gold_is_paid_and_grants_the_qualification(market):
    campaign = market.campaign
    await campaign.finish(campaign.operator, await campaign.open_segment(2), track())
    await ok(campaign.operator.put(f"/api/segments/{campaign.segments[2].id}/gold", json={}))
    visit = await market.work(objects=2, hand_in=False)
    assert (visit.job["finish"], bool(visit.job["advice"])) == (None, True)
    await ok(save(visit.client, visit.job, revision=1, delete=["b"]))
    await market.finish(visit, objects=1)
    await market.run_periodic_tasks(2)
    assert (await market.paid_cents(), list(market.site.members().values())) == (
        [150, 20],
        [{visit.slot.worker}],
    )
