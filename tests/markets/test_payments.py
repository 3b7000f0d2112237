import asyncio

import pytest
from sqlmodel import delete, update

from keytrack.domain.events import PaymentDecided
from keytrack.infra.db.tables.money import LedgerEntry, Payment
from keytrack_turk.money.holds import apply_decision
from tests.support.gateway import ok

REWARDS, BONUSES = ("ApproveAssignment", "approve"), ("SendBonus", "pay_bonus")


@pytest.fixture
def decide(stall, monkeypatch):
    monkeypatch.setattr("keytrack_api.money.payments.DECISION_SECONDS", 0)

    async def decide(state, decision):
        (payment,) = [each for each in await stall.get("payments") if each["state"] == state]
        url = f"/api/payments/{payment['id']}/decision"
        await ok(stall.campaign.operator.post(url, json={"decision": decision}))
        await stall.campaign.deliver(PaymentDecided, apply_decision)

    return decide


async def test_replicas_pay_once_between_them(stall, decide):
    await stall.work(objects=4)
    await stall.chores()
    await decide("held", "release")
    await stall.work(2)
    await asyncio.gather(*(stall.chores(3) for _ in range(3)))
    assert sorted(await stall.books()) == [40, 40, 40, 150, 150]


async def test_lost_replies_are_reconciled_even_between_equal_bonuses(stall, decide, monkeypatch):
    await stall.work(objects=4)
    stall.site.loses = lambda operation: operation in REWARDS + BONUSES
    await stall.chores(2)
    assert len(stall.site.payments) == 1
    await decide("held", "release")
    stall.lose_patience(monkeypatch)
    await stall.chores(5)
    assert (await stall.books(), stall.site.lost.total()) == ([150, 40, 40], 3)


async def test_what_was_paid_after_a_backup_is_not_paid_again_after_restoring_it(stall):
    await stall.work()
    await stall.chores()
    async with stall.campaign.context.db.write() as transaction:
        await transaction.exec(update(Payment).values(state="due", attempts=0))
        await transaction.exec(delete(LedgerEntry).where(LedgerEntry.event == "paid"))
        await transaction.commit()
    await stall.chores(2)
    assert await stall.books() == [150, 40]


async def test_an_empty_wallet_is_shown_and_pay_follows_once_it_is_filled(stall):
    await stall.work()
    stall.site.balance = stall.site.cost(150)
    await stall.chores(2)
    (troubled,) = await stall.get("payments?troubled=true")
    assert (troubled["state"], "insufficient funds" in troubled["error"]) == ("due", True)
    stall.site.balance = 1000
    await stall.chores()
    assert (await stall.books(), await stall.get("payments?troubled=true")) == ([150, 40], [])


async def test_mturk_is_asked_again_until_it_shows_the_assignment(stall):
    stall.site.lag = 420
    await stall.work()
    await stall.chores(2)
    assert await stall.books() == []
    stall.site.skip(420)
    await stall.chores()
    assert await stall.books() == [150, 40]


async def test_prolific_is_not_asked_again_for_a_bonus_that_it_lists_late(stall, monkeypatch):
    stall.site.lag = 600
    stall.site.lose_next("pay_bonus")
    await stall.work()
    stall.lose_patience(monkeypatch)
    await stall.chores(3)
    assert [payment["state"] for payment in await stall.get("payments?troubled=true")] == ["unknown"]
    stall.site.skip(600)
    await stall.chores()
    assert (await stall.books(), stall.site.calls["pay_bonus"]) == ([150, 40], 1)


async def test_prolific_leaves_a_bonus_of_unknown_outcome_to_the_operator(stall, decide, monkeypatch):
    stall.site.fails = lambda operation: operation == "pay_bonus"
    await stall.work()
    await stall.chores()
    stall.site.fails = lambda operation: False
    stall.lose_patience(monkeypatch)
    await stall.chores(3)
    assert await stall.books() == [150]
    await decide("unknown", "send_again")
    await stall.chores(2)
    assert await stall.books() == [150, 40]
