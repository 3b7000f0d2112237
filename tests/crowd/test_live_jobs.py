"""Whatever happens, in any order or at once, an unfinished segment has exactly one live job."""

import asyncio
from collections import Counter
from contextvars import Context
from random import Random

import pytest
from sqlmodel import select

from keytrack.domain.events import WorkerBlocked
from keytrack.infra.db.tables.jobs import IS_LIVE, CurrentSubmission, Job
from keytrack.workflow.transitions import reopen
from keytrack_turk.blocking import redo_blocked_work
from tests.crowd.test_gold import RIGHT, make_gold, qualified, workers
from tests.crowd.test_omissions import omit
from tests.support.gateway import CampaignFixture, ok, save
from tests.support.rows import all_rows

STEPS = 40


async def check(campaign, history=()):
    async with campaign.context.db.read() as session:
        live = Counter((await session.exec(select(Job.segment_id).where(IS_LIVE))).all())
    finished = {row.segment_id for row in await all_rows(campaign.context, CurrentSubmission)}
    for segment in campaign.segments:
        assert live[segment.id] in ((0, 1) if segment.id in finished else (1,)), (segment.number, history)


def send_back(campaign, number, **more):
    url = f"/api/segments/{campaign.segments[number].id}/send-back"
    return campaign.operator.post(url, json={"note": "Again", **more})


class Actions:
    """Each may be refused, as when another has just got in its way. None may fail with a server's error."""

    def __init__(self, campaign, crew, chance):
        self.campaign, self.crew, self.chance = campaign, crew, chance

    async def _taken(self):
        worker = self.chance.choice(self.crew)
        reply = await worker.post("/api/work")
        return worker, reply.json() if reply.status_code == 200 else None

    async def take(self):
        await self._taken()

    async def submit(self):
        worker, job = await self._taken()
        if job:
            await save(worker, job, *RIGHT[: self.chance.randint(1, 2)], revision=job["revision"])
            await self._submit(worker, job)

    async def _submit(self, client, job):
        await self.campaign.compute_paths(job)
        paths = (await client.get(f"/api/jobs/{job['id']}/paths")).json()
        body = {"revision": paths.get("revision"), "paths": paths.get("current")}
        await client.post(f"/api/jobs/{job['id']}/submission", json=body)

    async def check(self):
        await self.campaign.check_all()
        await self.campaign.deliver(WorkerBlocked, redo_blocked_work)

    async def hand_back(self):
        worker, job = await self._taken()
        if job:
            await worker.post(f"/api/jobs/{job['id']}/return", json={"reason": "No"})

    async def send_back(self):
        await send_back(self.campaign, self.chance.randrange(3), to_pool=self.chance.random() < 0.3)

    async def block(self):
        worker = self.chance.choice(list((await workers(self.campaign)).values()))
        await self.campaign.operator.post(f"/api/workers/{worker['id']}/block")

    async def correct(self):
        await self._submit(self.campaign.operator, await self.campaign.open_segment(self.chance.randrange(3)))

    async def expire(self):
        self.campaign.context.settings.lease_seconds = self.chance.choice((1e-6, 3600))


WEIGHTS = {
    "take": 2,
    "submit": 8,
    "check": 8,
    "hand_back": 2,
    "send_back": 4,
    "block": 0.5,
    "correct": 0.5,
    "expire": 1,
}


@pytest.mark.parametrize("seed", range(2))
async def test_any_history(context, seed):
    campaign, chance, history = await CampaignFixture.start(context, segments=4), Random(seed), []
    await make_gold(campaign, 3)
    await campaign.change_project(crowd={"recheck_share": 0})
    actions = Actions(campaign, [await qualified(campaign, name) for name in "abcdef"], chance)
    for _ in range(STEPS):
        history.append(dict.fromkeys(chance.choices(list(WEIGHTS), list(WEIGHTS.values()), k=3)))
        await asyncio.gather(*(getattr(actions, name)() for name in history[-1]))
        await check(campaign, history)


async def test_a_hand_back_that_overlaps_a_send_back(context, monkeypatch):
    """The send-back has seen the second job in hand, and commits only once the hand-back is under way."""
    campaign = await CampaignFixture.start(context, segments=3)
    await make_gold(campaign, 2)
    await campaign.change_project(crowd={"recheck_share": 0})
    _, second = await omit(campaign, "ab")
    job = await ok(second.post("/api/work"))
    handing_back = []

    async def reopen_and_wait(transaction, ended):
        await reopen(transaction, ended)
        request = second.post(f"/api/jobs/{job['id']}/return", json={"reason": "No"})
        handing_back.append(asyncio.create_task(ok(request), context=Context()))
        await asyncio.wait(handing_back, timeout=0.3)

    monkeypatch.setattr("keytrack.workflow.sending_back.reopen", reopen_and_wait)
    await ok(send_back(campaign, 1))
    await handing_back[0]
    await check(campaign)
