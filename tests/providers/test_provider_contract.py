"""What every provider promises."""

import pytest

from keytrack_turk.providers.direct import Direct
from keytrack_turk.providers.interface import Refused, RemoteAssignment, Transfer
from tests.providers.fixture import REWARD, bonus, reward
from tests.support.gateway import CampaignFixture, ok, track
from tests.support.markets import STAND_INS


class DirectFixture:
    """The provider is the operator, who pays what a payout lists."""

    def __init__(self, campaign):
        self.campaign, self.provider = campaign, Direct(campaign.context.db)

    async def owed(self):
        await self.campaign.change_project(rates={"base_cents": REWARD, "object_cents": 105})
        worker, job = await self.campaign.worker()
        await self.campaign.finish(worker, job, track())
        self.payout = await ok(self.campaign.operator.post(f"{self.campaign.url}/payouts"))
        remote = RemoteAssignment("", "worker", job["id"], "")
        return [
            Transfer(f"{job['id']}-{share}", remote, share == "reward", cents, "")
            for share, cents in (("reward", REWARD), ("bonus", 105))
        ]

    async def make_payable(self, remote):
        await ok(self.campaign.operator.post(f"/api/payouts/{self.payout['id']}/paid"))

    async def total(self):
        payouts = await ok(self.campaign.operator.get(f"{self.campaign.url}/payouts"))
        return sum(payout["cents"] for payout in payouts if payout["paid_at"])


class MarketFixture:
    def __init__(self, setup):
        self.setup, self.provider = setup, setup.provider

    async def owed(self):
        remote = await self.setup.accept()
        return [reward(remote), bonus(remote)]

    async def make_payable(self, remote):
        self.setup.hand_in(remote)

    async def total(self):
        return sum(self.setup.paid())


@pytest.fixture(params=["direct", *STAND_INS])
async def setup(request, open_setup, sqlite_context):
    if request.param == "direct":
        campaign = await CampaignFixture.start(sqlite_context)
        await campaign.change_project(crowd={"budget_cents": 10_000})
        yield DirectFixture(campaign)
    else:
        async with open_setup(request.param) as setup:
            yield MarketFixture(setup)


async def test_a_refusal_pays_nothing_and_a_repeat_pays_once(setup):
    transfers = await setup.owed()
    with pytest.raises(Refused):
        await setup.provider.pay(transfers[0])
    assert [await setup.provider.was_paid(transfer) for transfer in transfers] == [False, False]
    assert await setup.total() == 0

    await setup.make_payable(transfers[0].assignment)
    for transfer in transfers:
        for _ in range(1 + setup.provider.may_repeat(transfer)):
            await setup.provider.pay(transfer)
        assert await setup.provider.was_paid(transfer)
    assert await setup.total() == REWARD + 105


async def test_finished_work_is_vouched_for_whatever_is_granted_and_however_often(setup):
    remote = (await setup.owed())[0].assignment
    await setup.make_payable(remote)
    for group in ("qualified", "blocked") * 2:
        await setup.provider.grant("project", remote.worker, group)
        assert await setup.provider.status(remote) == "handed_in"
