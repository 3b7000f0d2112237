"""What every provider promises."""

import pytest

from tests.providers.desk import bonus, reward
from tests.support.markets import STAND_INS


@pytest.fixture(params=STAND_INS)
async def desk(request, open_desk):
    async with open_desk(request.param) as desk:
        yield desk


async def test_finished_work_is_vouched_for(desk):
    assert await desk.provider.standing(await desk.finished()) == "handed_in"


async def test_what_may_be_repeated_is_paid_once(desk):
    ticket = await desk.finished()
    for transfer in (reward(ticket), bonus(ticket)):
        for _ in range(1 + desk.provider.may_repeat(transfer)):
            await desk.provider.pay(transfer)
        assert await desk.provider.was_paid(transfer)
    assert desk.paid() == [150, 105]


async def test_granting_twice_does_no_harm(desk):
    ticket = await desk.finished()
    for group in ("qualified", "blocked") * 2:
        await desk.provider.grant("project", ticket.worker, group)
    assert await desk.provider.standing(ticket) == "handed_in"
