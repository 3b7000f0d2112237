import asyncio

import pytest
from sqlmodel import delete, update

from keytrack.domain.events import PaymentDecided
from keytrack.infra.db.tables.money import LedgerEntry, Payment
from keytrack_turk.money.holds import apply_decision
from tests.support.gateway import ok

REWARDS, BONUSES = ("ApproveAssignment", "approve"), ("SendBonus", "pay_bonus")


@pytest.fixture
def decide(market, monkeypatch):
    monkeypatch.setattr("keytrack_api.money.payments.DECISION_SECONDS", 0)

    async def decide(state, decision):
        (payment,) = [each for each in await market.get("payments") if each["state"] == state]
        url = f"/api/payments/{payment['id']}/decision"
        await ok(market.campaign.operator.post(url, json={"decision": decision}))
        await market.campaign.deliver(PaymentDecided, apply_decision)

    return decide


async def test_replicas_pay_once_between_them(market, decide):
    await market.work(objects=4)
    await market.run_periodic_tasks()
    await decide("held", "release")
    await market.work(2)
    await asyncio.gather(*(market.run_periodic_tasks(3) for _ in range(3)))
    assert sorted(await market.paid_cents()) == [40, 40, 40, 150, 150]


async def test_lost_replies_are_reconciled_even_between_equal_bonuses(market, decide, monkeypatch):
    await market.work(objects=4)
    market.site.loses = lambda operation: operation in REWARDS + BONUSES
    await market.run_periodic_tasks(2)
    assert len(market.site.payments) == 1
    await decide("held", "release")
    market.expire_calls(monkeypatch)
    await market.run_periodic_tasks(5)
    assert (await market.paid_cents(), market.site.lost.total()) == ([150, 40, 40], 3)


async def test_what_was_paid_after_a_backup_is_not_paid_again_after_restoring_it(market):
    await market.work()
    await market.run_periodic_tasks()
    async with market.campaign.context.db.write() as transaction:
        await transaction.exec(update(Payment).values(state="due", attempts=0))
        await transaction.exec(delete(LedgerEntry).where(LedgerEntry.event == "paid"))
        await transaction.commit()
    await market.run_periodic_tasks(2)
    assert await market.paid_cents() == [150, 40]


async def test_an_empty_wallet_is_shown_and_pay_follows_once_it_is_filled(market):
    await market.work()
    market.site.balance = market.site.cost(150)
    await market.run_periodic_tasks(2)
    (troubled,) = await market.get("payments?troubled=true")
    assert (troubled["state"], "insufficient funds" in troubled["error"]) == ("due", True)
    market.site.balance = 1000
    await market.run_periodic_tasks()
    assert (await market.paid_cents(), await market.get("payments?troubled=true")) == ([150, 40], [])


async def test_mturk_is_asked_again_until_it_shows_the_assignment(market):
    market.site.lag = 420
    await market.work()
    await market.run_periodic_tasks(2)
    assert await market.paid_cents() == []
    market.site.skip(420)
    await market.run_periodic_tasks()
    assert await market.paid_cents() == [150, 40]


async def test_prolific_is_not_asked_again_for_a_bonus_that_it_lists_late(market, monkeypatch):
    market.site.lag = 600
    market.site.lose_next("pay_bonus")
    await market.work()
    market.expire_calls(monkeypatch)
    await market.run_periodic_tasks(3)
    assert [payment["state"] for payment in await market.get("payments?troubled=true")] == ["unknown"]
    market.site.skip(600)
    await market.run_periodic_tasks()
    assert (await market.paid_cents(), market.site.calls["pay_bonus"]) == ([150, 40], 1)


async def test_prolific_has_paid_a_bonus_only_once_it_lists_it(market, monkeypatch):
    market.site.lag = 600
    await market.work()
    market.expire_calls(monkeypatch)
    await market.run_periodic_tasks(3)
    assert sorted(payment["state"] for payment in await market.get("payments")) == ["paid", "queued"]
    assert await market.get("payments?troubled=true") == []
    market.site.skip(600)
    await market.run_periodic_tasks()
    assert [payment["state"] for payment in await market.get("payments")] == ["paid", "paid"]
    assert market.site.calls["pay_bonus"] == 1


async def test_prolific_leaves_a_bonus_of_unknown_outcome_to_the_operator(market, decide, monkeypatch):
    market.site.fails = lambda operation: operation == "pay_bonus"
    await market.work()
    await market.run_periodic_tasks()
    market.site.fails = lambda operation: False
    market.expire_calls(monkeypatch)
    await market.run_periodic_tasks(3)
    assert await market.paid_cents() == [150]
    await decide("unknown", "send_again")
    await market.run_periodic_tasks(2)
    assert await market.paid_cents() == [150, 40]
