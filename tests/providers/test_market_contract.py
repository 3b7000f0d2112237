"""What every market promises beyond `test_provider_contract`, over real HTTP with its real client."""

from dataclasses import replace
from urllib.parse import parse_qsl, urlsplit

import pytest

from keytrack_turk.providers.interface import Refused
from keytrack_turk.providers.markets import open_market
from tests.providers.fixture import OFFER, REWARD, bonus, reward


async def unknown(call):
    with pytest.raises(Exception, match=r".") as error:
        await call
    assert not isinstance(error.value, Refused)


async def test_the_workers_address_names_the_listing_and_the_slot(setup):
    remote = await setup.accept()
    query = dict(parse_qsl(urlsplit(setup.slots[remote.id].url).query))
    expected = {"listing": "1", "a": "b", "workerId": remote.worker, "assignmentId": remote.id}
    assert query.items() >= expected.items()


async def test_an_offer_whose_reply_is_lost_is_found_if_workers_can_see_it(setup):
    for operation in (
        "CreateQualificationType",
        "CreateHIT",
        "create_group",
        "create_study",
        "transition_study",
    ):
        if hasattr(setup.site, operation):
            setup.site.lose_next(operation)
            await unknown(setup.post(id=operation))
            found = await setup.provider.find(operation)
            assert setup.site.open_to(setup.site.worker_id(1)) == ([found.market_id] if found else [])
    assert found


async def test_a_new_process_finds_an_offer_among_many(setup):
    posted = [await setup.provider.post(replace(OFFER, id=f"o{n}")) for n in range(7)]
    async with open_market(setup.site.name) as later:
        assert (await later.find("o6"), await later.find("o7")) == (posted[6], None)


async def test_one_worker_can_take_every_slot(setup):
    slots = min(setup.provider.max_slots, 3)
    market_id = await setup.post(slots=slots)
    for _ in range(slots):
        assert await setup.provider.is_open(market_id)
        setup.hand_in(await setup.accept(market_id))
    assert not await setup.provider.is_open(market_id)


async def test_withdrawing_lets_work_in_hand_finish(setup):
    untaken, remote = await setup.post(), await setup.accept()
    for market_id in (untaken, remote.market_id) * 2:
        await setup.provider.withdraw(market_id)
    assert setup.site.open_to(setup.site.worker_id(2)) == []
    assert not await setup.provider.is_open(untaken)
    assert await setup.provider.is_open(remote.market_id)
    assert await setup.provider.status(remote) == "working"
    await setup.provider.pay(reward(setup.hand_in(remote)))
    assert setup.paid() == [REWARD]
    assert not await setup.provider.is_open(remote.market_id)


async def test_a_message_reaches_only_someone_who_has_worked(setup):
    remote = await setup.finished()
    await setup.provider.pay(reward(remote))
    await setup.provider.notify(remote, "Hello", "More work is up.")
    with pytest.raises(Refused, match="Not your"):
        await setup.provider.notify(replace(remote, worker=setup.site.worker_id(2)), "Hello", "Stranger")
    assert setup.site.messages == [(remote.worker, "Hello\n\nMore work is up.")]


async def test_a_true_assignment_is_admitted_and_is_not_paid_before_it_is_handed_in(setup):
    remote = await setup.accept()
    await setup.provider.admit(remote)
    with pytest.raises(Refused):
        await setup.provider.pay(reward(remote))
    assert setup.paid() == []


@pytest.mark.parametrize("assignment", ["3ABC", "c" * 24, "../studies", "", "a,1\nb"])
async def test_a_made_up_assignment_is_not_admitted(setup, assignment):
    remote = replace(await setup.accept(), market_id=await setup.post(), id=assignment)
    with pytest.raises(Refused):
        await setup.provider.admit(remote)


async def test_another_workers_or_offers_assignment_is_never_vouched_for(setup):
    remote = await setup.finished()
    for false in (
        replace(remote, worker=setup.site.worker_id(2)),
        replace(remote, market_id=await setup.post()),
    ):
        assert await setup.provider.status(false) == "gone"
        with pytest.raises(Refused):
            await setup.provider.admit(false)


async def test_a_returned_slot_goes_to_another_worker(setup):
    remote = await setup.accept()
    setup.site.give_back(setup.slots[remote.id])
    assert await setup.provider.status(remote) == "gone"
    setup.hand_in(await setup.accept(remote.market_id, worker=2))
    assert await setup.provider.status(remote) == "gone"


async def test_amounts_arrive_to_the_cent_with_their_fees(setup):
    remote, before = await setup.finished(), setup.site.balance
    await setup.provider.pay(reward(remote))
    amounts = (1, 29, 105, 1000)
    for n, cents in enumerate(amounts):
        await setup.provider.pay(bonus(remote, cents, amounts[:n]))
    assert setup.paid() == [REWARD, *amounts]
    fees = {"mturk": 30 + 1 + 6 + 21 + 200, "prolific": 64 + 1 + 12 + 45 + 428}[setup.site.name]
    assert before - setup.site.balance == 1285 + fees


async def test_a_payment_whose_reply_is_lost_is_unknown_and_is_found_afterwards(setup):
    remote = await setup.finished()
    setup.site.lose_next("ApproveAssignment", "SendBonus", "approve", "pay_bonus")
    for transfer in (reward(remote), bonus(remote)):
        assert not await setup.provider.was_paid(transfer)
        await unknown(setup.provider.pay(transfer))
        assert await setup.provider.was_paid(transfer)
    assert setup.paid() == [REWARD, 105]
    assert not await setup.provider.was_paid(bonus(remote, earlier=(105,)))


async def test_a_server_error_is_unknown_and_is_not_retried(setup):
    remote = await setup.finished()
    setup.site.fails = lambda operation: operation in ("SendBonus", "pay_bonus")
    await unknown(setup.provider.pay(bonus(remote)))
    assert setup.site.calls["SendBonus"] + setup.site.calls["pay_bonus"] == 1


async def test_an_empty_wallet_is_a_refusal_and_the_same_calls_work_once_it_is_filled(setup):
    remote = await setup.finished()
    setup.site.balance = 0
    for call in (setup.post(id="same"), setup.provider.pay(bonus(remote))):
        with pytest.raises(Refused, match="insufficient funds"):
            await call
    setup.site.balance = 1000
    assert [await setup.post(id="same")] == setup.site.open_to(remote.worker)
    await setup.provider.pay(bonus(remote))
    assert setup.paid() == [105]


async def test_another_currency_is_refused(setup):
    with pytest.raises(Refused, match="pays in USD, and the project in JPY"):
        await setup.post(currency="JPY")
    assert not setup.site.offers


async def test_a_blocked_worker_sees_no_offer_of_that_project(setup):
    ours, other = await setup.post(), await setup.post(project_id="other")
    good, bad = setup.site.worker_id(1), setup.site.worker_id(2)
    await setup.provider.grant("project", good, "qualified")
    await setup.provider.grant("project", bad, "blocked")
    assert (setup.site.open_to(good), setup.site.open_to(bad)) == ([ours, other], [other])
    assert sorted(map(list, setup.site.members().values())) == [[good], [bad]]
