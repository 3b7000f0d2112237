import asyncio

import pytest

from tests.markets.stall import RATES, listing_of
from tests.support.gateway import ok


async def test_a_slot_is_posted_for_each_free_job_and_only_while_live(stall):
    await stall.campaign.change_project(crowd={"live": False})
    await stall.chores()
    assert not stall.site.calls
    await stall.campaign.change_project(crowd={"live": True})
    await asyncio.gather(stall.chores(2), stall.chores(2))
    assert stall.free_slots() == (await stall.get("crowd"))["market_slots"] == 3
    preview = await ok(stall.campaign.gateway.client().get(listing_of(stall.accept().url)))
    assert preview["rates"]["base_cents"] == 150


async def test_slots_and_their_fees_never_pass_the_budget(stall):
    reserve = stall.site.cost(150) + stall.site.cost(40)
    await stall.campaign.change_project(crowd={"budget_cents": 3 * reserve - 1})
    await stall.chores(2)
    assert stall.free_slots() == 2
    for _ in range(2):
        await stall.work()
    await stall.chores(3)
    assert stall.free_slots() == 0
    assert sum(map(stall.site.cost, await stall.books())) == 2 * reserve


async def test_idle_slots_give_way_to_pay_that_is_held(stall):
    reserve = stall.site.cost(150) + stall.site.cost(40)
    await stall.campaign.change_project(crowd={"budget_cents": 3 * reserve})
    await stall.work(objects=4)
    await stall.chores(3)
    assert (stall.free_slots(), (await stall.get("crowd"))["totals"]["held_cents"]) == (1, 40)


async def test_withdrawing_lets_work_in_hand_finish_at_its_own_rates(stall):
    await stall.chores()
    visit = await stall.enter(stall.accept())
    await stall.campaign.change_project(rates={**RATES, "base_cents": 300})
    await ok(stall.campaign.publication("withdraw"))
    await stall.chores()
    assert stall.free_slots() == 0
    await stall.finish(visit)
    await stall.chores(2)
    assert await stall.books() == [150, 40]
    assert (await stall.get("crowd"))["reserved_cents"] == 0


@pytest.mark.parametrize(
    "lost", [("CreateHIT", "transition_study"), ("CreateQualificationType", "create_study")]
)
async def test_a_lost_reply_posts_nothing_twice_and_holds_nothing_up(stall, monkeypatch, lost):
    stall.site.lose_next(*lost)
    await stall.chores(2)
    stall.lose_patience(monkeypatch)
    await stall.chores(2)
    assert stall.site.lost.total() == 1
    assert stall.free_slots() == (await stall.get("crowd"))["market_slots"] == 3


async def test_a_post_that_never_arrived_is_not_made_after_a_withdrawal(stall, monkeypatch):
    stall.site.fails = lambda operation: operation in ("CreateHIT", "create_study")
    await stall.chores()
    stall.site.fails = lambda operation: False
    await ok(stall.campaign.publication("withdraw"))
    stall.lose_patience(monkeypatch)
    await stall.chores(2)
    assert (stall.site.offers, (await stall.get("crowd"))["reserved_cents"]) == ({}, 0)


async def test_a_refusal_is_shown_and_reserves_nothing(stall):
    stall.site.balance = 0
    await stall.chores(3)
    status = await stall.get("crowd")
    assert "insufficient funds" in status["obstacles"][0]
    assert (status["reserved_cents"], stall.site.offers) == (0, {})
