"""The simulated operator: publishes, blocks whoever is flagged, and pays."""

import asyncio
import csv
import io
from collections import Counter
from decimal import Decimal
from pathlib import Path
from typing import Any

import httpx
import numpy as np

from benchmarks.crowd.videos import LabelledVideo, proposed
from keytrack import formats
from keytrack.domain.boxes import FileTrack
from tests.formats.samples import written
from tests.support.markets.base import StandIn
from tests.support.rest_worker import Api

RATES = {"base_cents": 30, "completion_cents": 3, "object_cents": 7, "check_cents": 2}
BUDGET_CENTS = 500_000


class SimulatedOperator:
    def __init__(self, api: Api, site: StandIn | None) -> None:
        self.api, self.site = api, site
        self.videos: dict[str, LabelledVideo] = {}  # By video id.
        self.flagged: dict[str, int] = {}  # By worker's name: their jobs until the flag, without the test.
        self.sent_again: set[str] = set()
        self.paid_by_hand: Counter[str] = Counter()

    async def start(self, work: list[LabelledVideo], gold: LabelledVideo, proposals: bool) -> None:
        """Publishes the prepared project."""
        (project,) = await self.api("GET", "projects")
        self.url = f"projects/{project['id']}"
        crowd = {"budget_cents": BUDGET_CENTS, "expected_minutes": 2, "recheck_share": 0.1}
        if self.site:
            crowd |= {"market": self.site.name, "live": True}
        await self.api("PATCH", self.url, rates=RATES, crowd=crowd)
        ids = {video["name"]: video["id"] for video in await self.get("videos")}
        self.videos = {ids[video.name]: video for video in (gold, *work)}
        self.work = [ids[video.name] for video in work]
        if proposals:
            await asyncio.gather(*map(self._propose, self.videos, range(len(self.videos))))
        for video_id in self.work:
            await self.api("POST", f"{self.url}/publication", action="publish", video_id=video_id)

    async def _propose(self, video_id: str, seed: int) -> None:
        content = written(proposed(self.videos[video_id], np.random.default_rng(seed)), "json")
        query = {"name": "detector", "use": "start"}
        reply = await self.api.send("POST", f"videos/{video_id}/imports", params=query, content=content)
        await self.api.wait_until_ready(f"imports/{reply.json()['id']}")

    async def invite(self) -> str:
        return str((await self.api("POST", f"{self.url}/invitations"))["secret"])

    async def get(self, what: str) -> Any:
        return await self.api("GET", f"{self.url}/{what}")

    async def truth_of(self, job_id: str) -> list[FileTrack]:
        for job in await self.get("jobs?state=leased&limit=1000"):
            if job["id"] == job_id:
                return self.videos[job["video_id"]].part(job["first_frame"], job["frames"])
        return []  # Its worker has just been blocked.

    async def check_project(self) -> bool:
        """Blocks flagged workers, decides payments and pays. Returns whether all is done and paid."""
        blocked = 0
        for worker in await self.get("workers"):
            if worker["flags"] and not worker["blocked"]:
                # Their test does not count, and some are flagged before it is accepted.
                self.flagged[worker["name"]] = max(worker["jobs"] - 1, 0)
                await self.api("POST", f"workers/{worker['id']}/block")
                blocked += 1
        for payment in await self.get("payments?troubled=true"):
            if payment["state"] in ("held", "unknown"):
                await self._decide(payment)
        self.status = status = await self.get("crowd")
        if self.site is None:
            await self._pay_by_hand(status["totals"]["owed_cents"] + status["totals"]["paid_cents"])
        open_cents = (
            status["totals"]["owed_cents"] + status["totals"]["held_cents"] + status["reserved_cents"]
        )
        is_left = blocked or open_cents or status["in_work"] or status["on_offer"]
        return status["finished"] == status["segments"] and not is_left

    async def _decide(self, payment: Any) -> None:
        decision = "release"
        if payment["state"] == "unknown":  # keytrack asks the operator to look at the market.
            assert self.site
            jobs = await self.get(f"jobs?worker_id={payment['account_id']}&limit=1000")
            assignment = next(job["assignment"] for job in jobs if job["id"] == payment["job_id"])
            shown = any(each.assignment == assignment and not each.is_reward for each in self.site.payments)
            if shown:
                return  # keytrack is to find that out by itself.
            decision = "send_again"
            self.sent_again.add(payment["id"])
        try:
            await self.api("POST", f"payments/{payment['id']}/decision", decision=decision)
        except httpx.HTTPStatusError as error:
            if error.response.status_code != 409:  # Else the last round's decision has just been applied.
                raise

    async def _pay_by_hand(self, earned_cents: int) -> None:
        if earned_cents > self.paid_by_hand.total():
            payout = f"payouts/{(await self.api('POST', f'{self.url}/payouts'))['id']}"
            sheet = (await self.api.send("GET", f"{payout}/csv")).content.decode("utf-8-sig")
            for row in csv.DictReader(io.StringIO(sheet)):
                self.paid_by_hand[row["name"]] += int(Decimal(row["amount"]) * 100)
            for _ in range(2):  # As if the first reply had been lost.
                await self.api("POST", f"{payout}/paid")

    async def done_twice(self) -> int:
        jobs = await self.get("jobs?state=accepted&limit=10000")
        segments = [job["segment_id"] for job in jobs if job["kind"] == "pool"]
        return len(segments) - len(set(segments))

    async def results(self, folder: Path) -> list[tuple[LabelledVideo, list[FileTrack]]]:
        pairs = []
        for video_id in self.work:
            export = await self.api("POST", f"videos/{video_id}/exports", format="mot")
            await self.api.wait_until_ready(f"exports/{export['id']}")
            file = folder / f"result-{len(pairs)}.txt"
            file.write_bytes((await self.api.send("GET", f"exports/{export['id']}/file")).content)
            pairs.append((self.videos[video_id], list(formats.read(file)[0].tracks)))
        return pairs
