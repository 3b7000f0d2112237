"""A live project on a market's stand-in. The turk service's periodic tasks run when a test says so."""

from contextlib import asynccontextmanager
from dataclasses import dataclass
from datetime import timedelta
from functools import partial
from urllib.parse import parse_qsl, urlsplit

from pydantic import HttpUrl

from keytrack.domain.events import AssignmentClaimed
from keytrack.infra.db.columns import now
from keytrack.infra.events.consumer import Consumer
from keytrack_cli.wiring import run_consumers
from keytrack_turk.assignments import admit, follow_assignments
from keytrack_turk.groups import grant_groups
from keytrack_turk.listings import balance_listings
from keytrack_turk.market_calls import CallScheduler, Markets
from keytrack_turk.money.sending import send_payments
from tests.support.gateway import CampaignFixture, ok, track
from tests.support.markets.base import Slot, StandIn

RATES = {"base_cents": 150, "object_cents": 20, "paid_objects": 2}


def listing_of(url):
    return f"/api/listings/{dict(parse_qsl(urlsplit(url).query))['listing']}"


@dataclass
class Visit:
    slot: Slot
    client: object
    job: dict | None


@dataclass
class MarketFixture:
    campaign: CampaignFixture
    site: StandIn
    markets: Markets

    async def run_periodic_tasks(self, times=1):
        for task in (balance_listings, follow_assignments, send_payments, grant_groups) * times:
            await task(self.campaign.context, CallScheduler(self.campaign.context, self.markets))

    def expire_calls(self, monkeypatch):
        """Moves the clock on, so that calls to the market that are under way have timed out."""
        for module in ("listings", "money.sending"):
            monkeypatch.setattr(f"keytrack_turk.{module}.now", _later)

    def accept(self, number=1, market_id=None):
        worker = self.site.worker_id(number)
        return self.site.accept(market_id or self.site.open_to(worker)[0], worker)

    def claim(self, slot, **false):
        body = {"worker": slot.worker, "assignment": slot.assignment, **false}
        return self.campaign.gateway.client().post(f"{listing_of(slot.url)}/entries", json=body)

    async def enter(self, slot, **false):
        client = self.campaign.gateway.client((await ok(self.claim(slot, **false)))["token"])
        return Visit(slot, client, await ok(client.post("/api/work")))

    async def finish(self, visit, objects=2, hand_in=True):
        visit.job = await self.campaign.finish(visit.client, visit.job, *map(track, "abcdef"[:objects]))
        if hand_in:
            self.site.hand_in(visit.slot, **visit.job["finish"])
        return visit

    async def work(self, number=1, **options):
        await self.run_periodic_tasks()
        return await self.finish(await self.enter(self.accept(number)), **options)

    async def get(self, what):
        return await ok(self.campaign.operator.get(f"{self.campaign.url}/{what}"))

    async def paid_cents(self):
        """The market's payments, in cents. Asserts that they equal the ledger's."""
        lines = [
            (line["worker"], line["cents"], line["fee_cents"])
            for line in await self.get("ledger")
            if line["event"] == "paid"
        ]
        assert sorted(lines) == sorted((each.worker, each.cents, each.fee) for each in self.site.payments)
        return [payment.cents for payment in self.site.payments]

    def free_slots(self):
        offers = self.site.open_to(self.site.worker_id(99))
        return sum(self.site.offers[id].get("total_available_places", 1) for id in offers)


def _later():
    return now() + timedelta(minutes=3)


@asynccontextmanager
async def open_market_fixture(context, site):
    context.settings.public_url = HttpUrl("https://keytrack.example")
    campaign = await CampaignFixture.start(context, segments=3)
    await campaign.change_project(
        rates=RATES, crowd={"market": site.name, "budget_cents": 10_000, "live": True}
    )
    async with (
        Markets() as markets,
        run_consumers(context, [Consumer(AssignmentClaimed, partial(admit, context, markets))]),
    ):
        yield MarketFixture(campaign, site, markets)
