"""Where the markets differ, and their settings."""

import traceback
from dataclasses import replace

import pytest

from keytrack_turk.providers.interface import Refused
from keytrack_turk.providers.markets import MTurkSettings, open_market
from tests.providers.desk import OFFER, REWARD, bonus, reward
from tests.support.markets import STAND_INS


async def test_mturk_hides_an_assignment_for_minutes_and_it_is_not_given_up(open_desk):
    async with open_desk("mturk") as desk:
        desk.site.lag = 420
        ticket = await desk.finished()
        await desk.provider.withdraw(ticket.market_id)
        assert await desk.provider.standing(ticket) == "working"
        with pytest.raises(Refused):
            await desk.provider.pay(reward(ticket))
        desk.site.skip(420)
        assert await desk.provider.standing(ticket) == "handed_in"
        await desk.provider.pay(reward(ticket))
        assert desk.paid() == [REWARD]


async def test_mturk_gives_a_ticket_up_once_its_hit_is_long_over(open_desk):
    async with open_desk("mturk") as desk:
        ticket = await desk.accept()
        desk.site.offers[ticket.market_id]["Expiration"] = desk.site.now() - 8 * 3600
        assert await desk.provider.standing(ticket) == "gone"


async def test_mturk_vouches_only_for_the_nonce_that_was_handed_in(open_desk):
    async with open_desk("mturk") as desk:
        assert await desk.provider.standing(replace(await desk.finished(), nonce="other")) == "gone"


async def test_mturk_sends_no_mail_about_a_qualification(open_desk):
    async with open_desk("mturk") as desk:
        await desk.provider.grant("project", "A1", "qualified")
        assert desk.site.emailed == []


def test_the_sandbox_has_its_own_form_address():
    keys = {"access_key_id": "a", "secret_access_key": "b"}
    sandbox = MTurkSettings(**keys, endpoint="https://mturk-requester-sandbox.us-east-1.amazonaws.com")
    assert sandbox.submit_url == "https://workersandbox.mturk.com/mturk/externalSubmit"
    assert MTurkSettings(**keys).submit_url == "https://www.mturk.com/mturk/externalSubmit"


async def test_prolific_pays_a_bonus_as_often_as_it_is_asked_and_lists_it_late(open_desk):
    async with open_desk("prolific") as desk:
        desk.site.lag = 120
        transfer = bonus(await desk.finished())
        assert not desk.provider.may_repeat(transfer)
        await desk.provider.pay(transfer)
        assert not await desk.provider.was_paid(transfer)
        desk.site.skip(120)
        assert await desk.provider.was_paid(transfer)
        await desk.provider.pay(transfer)
        assert desk.paid() == [105, 105]


async def test_a_prolific_bonus_that_was_only_set_up_is_known_to_be_unpaid(open_desk):
    async with open_desk("prolific") as desk:
        transfer = bonus(await desk.finished())
        desk.site.lose_next("set_up_bonus")
        with pytest.raises(Refused):
            await desk.provider.pay(transfer)
        assert desk.paid() == []


async def test_prolific_says_when_the_reward_is_too_low(open_desk):
    async with open_desk("prolific") as desk:
        with pytest.raises(Refused, match="an hour"):
            await desk.post(reward_cents=5)


@pytest.mark.parametrize(
    ("name", "variable", "value", "said"),
    [
        ("mturk", "ACCESS_KEY_ID", "", "KEYTRACK_MTURK_ACCESS_KEY_ID is not set"),
        ("mturk", "ACCESS_KEY_ID", "wrong", "security token is invalid"),
        ("mturk", "WORKER_SITE", "http://keytrack.example", "must begin with https"),
        ("prolific", "PROJECT", "", "KEYTRACK_PROLIFIC_PROJECT is not set"),
        ("prolific", "TOKEN", "not-a-real\ntoken", "one word"),
        ("prolific", "TOKEN", "not-a-real-one", "Invalid token"),
    ],
)
async def test_a_bad_setting_is_named_and_no_secret_is(monkeypatch, name, variable, value, said):
    with STAND_INS[name]() as site:
        for key, text in (site.env | {f"KEYTRACK_{name.upper()}_{variable}": value}).items():
            monkeypatch.setenv(key, text)
        with pytest.raises(Refused, match=said) as error:
            async with open_market(name) as market:
                await market.post(OFFER)
    assert "not-a-real" not in "".join(traceback.format_exception(error.value))
