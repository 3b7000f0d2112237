"""Where the markets differ, and their settings."""

import asyncio
import traceback
from dataclasses import replace

import pytest

from keytrack_turk.providers.interface import Refused
from keytrack_turk.providers.markets import open_market
from keytrack_turk.providers.settings import MTurkSettings
from tests.providers.fixture import OFFER, REWARD, bonus, reward
from tests.support.markets import STAND_INS


async def test_mturk_hides_an_assignment_for_minutes_and_it_is_not_given_up(open_setup):
    async with open_setup("mturk") as setup:
        setup.site.lag = 420
        remote = await setup.finished()
        await setup.provider.withdraw(remote.market_id)
        assert await setup.provider.status(remote) == "working"
        with pytest.raises(Refused):
            await setup.provider.pay(reward(remote))
        setup.site.skip(420)
        assert await setup.provider.status(remote) == "handed_in"
        await setup.provider.pay(reward(remote))
        assert setup.paid() == [REWARD]


async def test_mturk_gives_an_assignment_up_once_its_hit_is_long_over(open_setup):
    async with open_setup("mturk") as setup:
        remote = await setup.accept()
        setup.site.offers[remote.market_id]["Expiration"] = setup.site.now() - 8 * 3600
        assert await setup.provider.status(remote) == "gone"


async def test_mturk_vouches_only_for_the_nonce_that_was_handed_in(open_setup):
    async with open_setup("mturk") as setup:
        assert await setup.provider.status(replace(await setup.finished(), nonce="other")) == "gone"


async def test_mturk_sends_no_mail_about_a_qualification(open_setup):
    async with open_setup("mturk") as setup:
        await setup.provider.grant("project", "A1", "qualified")
        assert setup.site.emailed == []


def test_the_sandbox_has_its_own_form_address():
    keys = {"access_key_id": "a", "secret_access_key": "b"}
    sandbox = MTurkSettings(**keys, endpoint="https://mturk-requester-sandbox.us-east-1.amazonaws.com")
    assert sandbox.submit_url == "https://workersandbox.mturk.com/mturk/externalSubmit"
    assert MTurkSettings(**keys).submit_url == "https://www.mturk.com/mturk/externalSubmit"


async def test_prolific_pays_a_bonus_as_often_as_it_is_asked_and_lists_it_late(open_setup):
    async with open_setup("prolific") as setup:
        setup.site.lag = 120
        transfer = bonus(await setup.finished())
        assert not setup.provider.may_repeat(transfer)
        await setup.provider.pay(transfer)
        assert not await setup.provider.was_paid(transfer)
        setup.site.skip(120)
        assert await setup.provider.was_paid(transfer)
        await setup.provider.pay(transfer)
        assert setup.paid() == [105, 105]


async def test_a_prolific_bonus_that_was_only_set_up_is_known_to_be_unpaid(open_setup):
    async with open_setup("prolific") as setup:
        transfer = bonus(await setup.finished())
        setup.site.lose_next("set_up_bonus")
        with pytest.raises(Refused):
            await setup.provider.pay(transfer)
        assert setup.paid() == []


async def test_prolific_gets_one_request_at_a_time(open_setup):
    async with open_setup("prolific") as setup:
        transfer = bonus(await setup.finished())
        assert await asyncio.gather(*(setup.provider.pay(transfer) for _ in range(4))) == [False] * 4
        assert not setup.site.calls["turned away"]


@pytest.mark.parametrize("fee_cents", [64, 0], ids=["by its own check", "at publishing"])
async def test_a_prolific_study_whose_fee_is_not_covered_leaves_no_draft(open_setup, fee_cents):
    async with open_setup("prolific") as setup:
        setup.site.balance = REWARD + 1
        with pytest.raises(Refused, match="insufficient funds"):
            await setup.post(fee_cents=fee_cents)
        assert (setup.site.offers, setup.site.calls["create_study"]) == ({}, int(not fee_cents))


async def test_a_prolific_submission_of_unknown_status_is_not_given_up(open_setup):
    async with open_setup("prolific") as setup:
        remote = await setup.accept()
        setup.site.submissions[remote.id]["status"] = "UNKNOWN"
        assert await setup.provider.status(remote) == "working"


async def test_prolific_says_when_the_reward_is_too_low(open_setup):
    async with open_setup("prolific") as setup:
        with pytest.raises(Refused, match="an hour"):
            await setup.post(reward_cents=5)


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


async def test_mturk_uses_a_qualification_that_another_replica_has_just_created(open_setup):
    async with open_setup("mturk") as setup:

        def create_it_first(operation):
            if operation == "CreateQualificationType":
                setup.site.CreateQualificationType(Name="keytrack project finished")

        setup.site.fails = create_it_first
        assert [await setup.post()] == setup.site.open_to(setup.site.worker_id(1))
        assert (setup.site.calls["CreateQualificationType"], len(setup.site.types)) == (1, 1)
