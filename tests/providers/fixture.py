"""A market's real client, and the stand-in that it talks to."""

from dataclasses import replace
from itertools import count

from keytrack_turk.providers.interface import Offer, RemoteAssignment, Transfer

REWARD = 150
OFFER = Offer(
    "offer",
    "project",
    "Box cars",
    "Cars & <buses>",
    "https://keytrack.example/work?listing=1&a=b",
    1,
    REWARD,
    64,
    "USD",
    10,
)


def reward(remote):
    return Transfer(f"reward-{remote.id}", remote, True, REWARD, "Thanks!")


def bonus(remote, cents=105, earlier=()):
    return Transfer(f"bonus-{len(earlier)}-{remote.id}", remote, False, cents, "Thanks!", earlier)


class ProviderFixture:
    def __init__(self, provider, site):
        self.provider, self.site = provider, site
        self._numbers, self._posted, self.slots = count(1), {}, {}

    async def post(self, **changes):
        posted = await self.provider.post(replace(OFFER, **{"id": f"offer{next(self._numbers)}", **changes}))
        self._posted[posted.market_id] = posted
        return posted.market_id

    async def accept(self, market_id=None, worker=1):
        slot = self.site.accept(market_id or await self.post(), self.site.worker_id(worker))
        self.slots[slot.assignment] = slot
        return RemoteAssignment(slot.market_id, slot.worker, slot.assignment, f"nonce<{next(self._numbers)}>")

    def hand_in(self, remote):
        posted = self._posted[remote.market_id]
        fields = {"assignmentId": remote.id, "nonce": remote.nonce}
        self.site.hand_in(
            self.slots[remote.id],
            posted.finish_url,
            posted.finish_method,
            fields if posted.finish_method == "POST" else {},
        )
        return remote

    async def finished(self):
        return self.hand_in(await self.accept())

    def paid(self):
        return [payment.cents for payment in self.site.payments]
