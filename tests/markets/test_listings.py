import asyncio

import pytest

from tests.markets.fixture import RATES, listing_of
from tests.support.gateway import ok


async def test_a_slot_is_posted_for_each_free_job_and_only_while_live(market):
    await market.campaign.change_project(crowd={"live": False})
    await market.run_periodic_tasks()
    assert not market.site.calls
    await market.campaign.change_project(crowd={"live": True})
    await asyncio.gather(market.run_periodic_tasks(2), market.run_periodic_tasks(2))
    assert market.free_slots() == (await market.get("crowd"))["market_slots"] == 3
    preview = await ok(market.campaign.gateway.client().get(listing_of(market.accept().url)))
    assert preview["rates"]["base_cents"] == 150


async def test_slots_and_their_fees_never_pass_the_budget(market):
    reserve = market.site.cost(150) + market.site.cost(40)
    await market.campaign.change_project(crowd={"budget_cents": 3 * reserve - 1})
    await market.run_periodic_tasks(2)
    assert market.free_slots() == 2
    for _ in range(2):
        await market.work()
    await market.run_periodic_tasks(3)
    assert market.free_slots() == 0
    assert sum(map(market.site.cost, await market.paid_cents())) == 2 * reserve


async def test_idle_slots_give_way_to_pay_that_is_held(market):
    reserve = market.site.cost(150) + market.site.cost(40)
    await market.campaign.change_project(crowd={"budget_cents": 3 * reserve})
    await market.work(objects=4)
    await market.run_periodic_tasks(3)
    assert (market.free_slots(), (await market.get("crowd"))["totals"]["held_cents"]) == (1, 40)


async def test_withdrawing_lets_work_in_hand_finish_at_its_own_rates(market):
    await market.run_periodic_tasks()
    visit = await market.enter(market.accept())
    await market.campaign.change_project(rates={**RATES, "base_cents": 300})
    await ok(market.campaign.publication("withdraw"))
    await market.run_periodic_tasks()
    assert market.free_slots() == 0
    await market.finish(visit)
    await market.run_periodic_tasks(2)
    assert await market.paid_cents() == [150, 40]
    assert (await market.get("crowd"))["reserved_cents"] == 0


@pytest.mark.parametrize(
    "lost", [("CreateHIT", "transition_study"), ("CreateQualificationType", "create_study")]
)
async def test_a_lost_reply_posts_nothing_twice_and_holds_nothing_up(market, monkeypatch, lost):
    market.site.lose_next(*lost)
    await market.run_periodic_tasks(2)
    market.expire_calls(monkeypatch)
    await market.run_periodic_tasks(2)
    assert market.site.lost.total() == 1
    assert market.free_slots() == (await market.get("crowd"))["market_slots"] == 3


async def test_a_post_that_never_arrived_is_not_made_after_a_withdrawal(market, monkeypatch):
    market.site.fails = lambda operation: operation in ("CreateHIT", "create_study")
    await market.run_periodic_tasks()
    market.site.fails = lambda operation: False
    await ok(market.campaign.publication("withdraw"))
    market.expire_calls(monkeypatch)
    await market.run_periodic_tasks(2)
    assert (market.site.offers, (await market.get("crowd"))["reserved_cents"]) == ({}, 0)


async def test_a_refusal_is_shown_and_reserves_nothing(market):
    market.site.balance = 0
    await market.run_periodic_tasks(3)
    status = await market.get("crowd")
    assert "insufficient funds" in status["obstacles"][0]
    assert (status["reserved_cents"], market.site.offers) == (0, {})
