"""What every market promises beyond `test_provider_contract`, over real HTTP with its real client."""

from dataclasses import replace
from urllib.parse import parse_qsl, urlsplit

import pytest

from keytrack_turk.providers.interface import Refused
from keytrack_turk.providers.markets import open_market
from tests.providers.desk import OFFER, REWARD, bonus, reward


async def unknown(call):
    with pytest.raises(Exception, match=r".") as error:
        await call
    assert not isinstance(error.value, Refused)


async def test_the_workers_address_names_the_listing_and_the_slot(desk):
    ticket = await desk.accept()
    query = dict(parse_qsl(urlsplit(desk.slots[ticket.assignment].url).query))
    expected = {"listing": "1", "a": "b", "workerId": ticket.worker, "assignmentId": ticket.assignment}
    assert query.items() >= expected.items()


async def test_an_offer_whose_reply_is_lost_is_found_if_workers_can_see_it(desk):
    for operation in (
        "CreateQualificationType",
        "CreateHIT",
        "create_group",
        "create_study",
        "transition_study",
    ):
        if hasattr(desk.site, operation):
            desk.site.lose_next(operation)
            await unknown(desk.post(id=operation))
            found = await desk.provider.find(operation)
            assert desk.site.open_to(desk.site.worker_id(1)) == ([found.market_id] if found else [])
    assert found


async def test_a_new_process_finds_an_offer_among_many(desk):
    posted = [await desk.provider.post(replace(OFFER, id=f"o{n}")) for n in range(7)]
    async with open_market(desk.site.name) as later:
        assert (await later.find("o6"), await later.find("o7")) == (posted[6], None)


async def test_one_worker_can_take_every_slot(desk):
    slots = min(desk.provider.most_slots, 3)
    market_id = await desk.post(slots=slots)
    for _ in range(slots):
        assert await desk.provider.is_open(market_id)
        desk.hand_in(await desk.accept(market_id))
    assert not await desk.provider.is_open(market_id)


async def test_withdrawing_lets_work_in_hand_finish(desk):
    untaken, ticket = await desk.post(), await desk.accept()
    for market_id in (untaken, ticket.market_id) * 2:
        await desk.provider.withdraw(market_id)
    assert desk.site.open_to(desk.site.worker_id(2)) == []
    assert not await desk.provider.is_open(untaken)
    assert await desk.provider.is_open(ticket.market_id)
    assert await desk.provider.standing(ticket) == "working"
    await desk.provider.pay(reward(desk.hand_in(ticket)))
    assert desk.paid() == [REWARD]
    assert not await desk.provider.is_open(ticket.market_id)


async def test_a_message_reaches_only_someone_who_has_worked(desk):
    ticket = await desk.finished()
    await desk.provider.pay(reward(ticket))
    await desk.provider.notify(ticket, "Hello", "More work is up.")
    with pytest.raises(Refused, match="Not your"):
        await desk.provider.notify(replace(ticket, worker=desk.site.worker_id(2)), "Hello", "Stranger")
    assert desk.site.messages == [(ticket.worker, "Hello\n\nMore work is up.")]


async def test_a_true_ticket_is_admitted_and_is_not_paid_before_it_is_handed_in(desk):
    ticket = await desk.accept()
    await desk.provider.admit(ticket)
    with pytest.raises(Refused):
        await desk.provider.pay(reward(ticket))
    assert desk.paid() == []


@pytest.mark.parametrize("assignment", ["3ABC", "c" * 24, "../studies", "", "a,1\nb"])
async def test_a_made_up_ticket_is_not_admitted(desk, assignment):
    ticket = replace(await desk.accept(), market_id=await desk.post(), assignment=assignment)
    with pytest.raises(Refused):
        await desk.provider.admit(ticket)


async def test_another_workers_or_offers_assignment_is_never_vouched_for(desk):
    ticket = await desk.finished()
    for false in (
        replace(ticket, worker=desk.site.worker_id(2)),
        replace(ticket, market_id=await desk.post()),
    ):
        assert await desk.provider.standing(false) == "gone"
        with pytest.raises(Refused):
            await desk.provider.admit(false)


async def test_a_returned_slot_goes_to_another_worker(desk):
    ticket = await desk.accept()
    desk.site.give_back(desk.slots[ticket.assignment])
    assert await desk.provider.standing(ticket) == "gone"
    desk.hand_in(await desk.accept(ticket.market_id, worker=2))
    assert await desk.provider.standing(ticket) == "gone"


async def test_amounts_arrive_to_the_cent_with_their_fees(desk):
    ticket, before = await desk.finished(), desk.site.balance
    await desk.provider.pay(reward(ticket))
    amounts = (1, 29, 105, 1000)
    for n, cents in enumerate(amounts):
        await desk.provider.pay(bonus(ticket, cents, amounts[:n]))
    assert desk.paid() == [REWARD, *amounts]
    fees = {"mturk": 30 + 1 + 6 + 21 + 200, "prolific": 64 + 1 + 12 + 45 + 428}[desk.site.name]
    assert before - desk.site.balance == 1285 + fees


async def test_a_payment_whose_reply_is_lost_is_unknown_and_is_found_afterwards(desk):
    ticket = await desk.finished()
    desk.site.lose_next("ApproveAssignment", "SendBonus", "approve", "pay_bonus")
    for transfer in (reward(ticket), bonus(ticket)):
        assert not await desk.provider.was_paid(transfer)
        await unknown(desk.provider.pay(transfer))
        assert await desk.provider.was_paid(transfer)
    assert desk.paid() == [REWARD, 105]
    assert not await desk.provider.was_paid(bonus(ticket, earlier=(105,)))


async def test_a_server_error_is_unknown_and_is_not_retried(desk):
    ticket = await desk.finished()
    desk.site.fails = lambda operation: operation in ("SendBonus", "pay_bonus")
    await unknown(desk.provider.pay(bonus(ticket)))
    assert desk.site.calls["SendBonus"] + desk.site.calls["pay_bonus"] == 1


async def test_an_empty_wallet_is_a_refusal_and_the_same_calls_work_once_it_is_filled(desk):
    ticket = await desk.finished()
    desk.site.balance = 0
    for call in (desk.post(id="same"), desk.provider.pay(bonus(ticket))):
        with pytest.raises(Refused, match="insufficient funds"):
            await call
    desk.site.balance = 1000
    assert [await desk.post(id="same")] == desk.site.open_to(ticket.worker)
    await desk.provider.pay(bonus(ticket))
    assert desk.paid() == [105]


async def test_another_currency_is_refused(desk):
    with pytest.raises(Refused, match="pays in USD, and the project in JPY"):
        await desk.post(currency="JPY")
    assert not desk.site.offers


async def test_a_blocked_worker_sees_no_offer_of_that_project(desk):
    ours, other = await desk.post(), await desk.post(project_id="other")
    good, bad = desk.site.worker_id(1), desk.site.worker_id(2)
    await desk.provider.grant("project", good, "qualified")
    await desk.provider.grant("project", bad, "blocked")
    assert (desk.site.open_to(good), desk.site.open_to(bad)) == ([ours, other], [other])
    assert sorted(map(list, desk.site.members().values())) == [[good], [bad]]
