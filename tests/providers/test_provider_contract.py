"""What every provider promises."""

import pytest

from keytrack_turk.providers.direct import Direct
from keytrack_turk.providers.interface import Refused, RemoteAssignment, Transfer
from tests.providers.desk import REWARD, bonus, reward
from tests.support.gateway import Campaign, ok, track
from tests.support.markets import STAND_INS


class DirectDesk:
    """The provider is the operator, who pays what a payout lists."""

    def __init__(self, campaign):
        self.campaign, self.provider = campaign, Direct(campaign.context.db)

    async def owed(self):
        await self.campaign.change_project(rates={"base_cents": REWARD, "object_cents": 105})
        worker, job = await self.campaign.worker()
        await self.campaign.finish(worker, job, track())
        self.payout = await ok(self.campaign.operator.post(f"{self.campaign.url}/payouts"))
        ticket = RemoteAssignment("", "worker", job["id"], "")
        return [
            Transfer(f"{job['id']}-{share}", ticket, share == "reward", cents, "")
            for share, cents in (("reward", REWARD), ("bonus", 105))
        ]

    async def make_payable(self, ticket):
        await ok(self.campaign.operator.post(f"/api/payouts/{self.payout['id']}/paid"))

    async def total(self):
        payouts = await ok(self.campaign.operator.get(f"{self.campaign.url}/payouts"))
        return sum(payout["cents"] for payout in payouts if payout["paid_at"])


class MarketDesk:
    def __init__(self, desk):
        self.desk, self.provider = desk, desk.provider

    async def owed(self):
        ticket = await self.desk.accept()
        return [reward(ticket), bonus(ticket)]

    async def make_payable(self, ticket):
        self.desk.hand_in(ticket)

    async def total(self):
        return sum(self.desk.paid())


@pytest.fixture(params=["direct", *STAND_INS])
async def desk(request, open_desk, sqlite_context):
    if request.param == "direct":
        campaign = await Campaign.start(sqlite_context)
        await campaign.change_project(crowd={"budget_cents": 10_000})
        yield DirectDesk(campaign)
    else:
        async with open_desk(request.param) as desk:
            yield MarketDesk(desk)


async def test_a_refusal_pays_nothing_and_a_repeat_pays_once(desk):
    transfers = await desk.owed()
    with pytest.raises(Refused):
        await desk.provider.pay(transfers[0])
    assert [await desk.provider.was_paid(transfer) for transfer in transfers] == [False, False]
    assert await desk.total() == 0

    await desk.make_payable(transfers[0].ticket)
    for transfer in transfers:
        for _ in range(1 + desk.provider.may_repeat(transfer)):
            await desk.provider.pay(transfer)
        assert await desk.provider.was_paid(transfer)
    assert await desk.total() == REWARD + 105


async def test_finished_work_is_vouched_for_whatever_is_granted_and_however_often(desk):
    ticket = (await desk.owed())[0].ticket
    await desk.make_payable(ticket)
    for group in ("qualified", "blocked") * 2:
        await desk.provider.grant("project", ticket.worker, group)
        assert await desk.provider.standing(ticket) == "handed_in"
