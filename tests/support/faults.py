"""A paid campaign that keeps going while the server's processes are killed and restarted."""

import asyncio
import random
import time
from contextlib import asynccontextmanager
from itertools import count

import httpx
import numpy as np

from tests.support.gateway import track
from tests.support.rest_worker import RETRY_FOR_SECONDS, Api, JobEditor, connect
from tests.support.seen import count_changed

WORKERS = 3
PROJECT = {
    "name": "Faults",
    "labels": [{"name": "Vehicle"}],
    "rates": {"base_cents": 7, "object_cents": 3},
    "crowd": {"budget_cents": 100_000},
    "proposing": {"source": "off"},
}


@asynccontextmanager
async def fault_campaign(server, scene, pause=0.0):
    """Makes the project if there is none. That is not safe to repeat, so enter this before any fault.

    `pause` is the time between a worker's edits, in seconds.
    """
    server.operator().close()
    async with connect(server) as http:
        operator = Api(http, server.token, retry_pause=0.05)
        yield FaultCampaign(operator, await ensure_project(operator, PROJECT), scene.truth(), pause)


async def ensure_project(operator, project):
    """The id of the project of this name, which is made if there is none."""
    same = [each for each in await operator("GET", "projects") if each["name"] == project["name"]]
    return (same[0] if same else await operator("POST", "projects", **project))["id"]


async def once(request):
    """Awaits a request that gets 409 if an earlier attempt, whose reply was lost, has done its work."""
    try:
        await request
    except httpx.HTTPStatusError as error:
        if error.response.status_code != 409:
            raise


async def segments_by_media(operator, segments):
    """A job does not tell a worker which segment it is, so simulated workers recognise it by its media."""
    return {(await operator.send("GET", f"segments/{each['id']}/media")).content: each for each in segments}


async def first_video(operator, project):
    """The path of the first video of the project at this path."""
    return f"videos/{(await operator('GET', f'{project}/videos'))[0]['id']}"


async def first_segments(operator, project):
    """The segments of that video."""
    return await operator("GET", f"{await first_video(operator, project)}/segments")


class FaultCampaign:
    def __init__(self, operator, project_id, truths, pause):
        self.operator, self._project_id, self._truths, self._pause = operator, project_id, truths, pause
        self._project = f"projects/{project_id}"
        self.earned, self.lost_edits = {}, 0  # `earned` has the cents that each job showed its worker.
        self._gold_answers = count()
        self._seen = {}  # By segment id: the paths that count.

    async def status(self):
        return await self.operator("GET", f"{self._project}/crowd")

    async def ingest(self, file):
        """The first frame and the length of each segment."""
        await self.operator.upload(self._project_id, file, segment_seconds=1.5, overlap_seconds=0.3)
        segments = await first_segments(self.operator, self._project)
        return [(each["first_frame"], each["frames"]) for each in segments]

    async def label_and_pay(self):
        """Makes the first segment gold, has workers do all, and pays them. Returns the final status."""
        segments = await first_segments(self.operator, self._project)
        self._by_media = await segments_by_media(self.operator, segments)
        gold = f"segments/{segments[0]['id']}"
        await self._annotate(self.operator, await self.operator("POST", f"{gold}/job"))
        await self.operator("PUT", f"{gold}/gold")
        await self.operator("POST", f"{self._project}/publication", action="publish")
        invitation = (await self.operator("POST", f"{self._project}/invitations"))["secret"]
        async with asyncio.timeout(2 * RETRY_FOR_SECONDS):
            await asyncio.gather(*(self._work(invitation) for _ in range(WORKERS)))
            await self._pay()
            while (status := await self.status())["totals"]["owed_cents"]:
                await asyncio.sleep(0.05)
        return status

    async def paid_cents(self):
        ledger = await self.operator("GET", f"{self._project}/ledger?limit=10000")
        return sum(line["cents"] for line in ledger if line["event"] == "paid")

    async def export(self):
        """The frames of each exported track, and how many boxes are not as they were submitted.

        The boxes themselves depend on who takes which segment, and on which tracks are tracked together.
        """
        video = await first_video(self.operator, self._project)
        export = await self.operator("POST", f"{video}/exports", format="json")
        view = await self.operator.wait_until_ready(f"exports/{export['id']}")
        assert view["gaps"] == [], view
        file = await self.operator("GET", f"exports/{export['id']}/file")
        changed = count_changed(file, await first_segments(self.operator, self._project), self._seen)
        return sorted(one["path"]["frames"] for one in file["tracks"]), changed

    async def _pay(self):
        await once(self.operator("POST", f"{self._project}/payouts"))
        for payout in await self.operator("GET", f"{self._project}/payouts"):
            await self.operator("POST", f"payouts/{payout['id']}/paid")

    async def _work(self, invitation):
        worker = await self.operator.with_token("").join(invitation, "Simulated")
        deadline = time.monotonic() + RETRY_FOR_SECONDS
        while (status := await self.status())["finished"] < status["segments"]:
            assert time.monotonic() < deadline, f"stuck at {status}"
            if job := await worker("POST", "work"):
                job = await self._annotate(worker, job)
                self.earned[job["id"]] = job["pay"]["cents"]
            else:
                await asyncio.sleep(0.5)

    async def _annotate(self, api, job):
        """Saves one track at a time, and counts the saves that were acknowledged and then missing."""
        # A second job for an omission begins with the first one's tracks.
        editor, drawn = JobEditor(api, job, wait=5), {each["id"]: each for each in job["tracks"]}
        segment = self._by_media[await editor.media()]
        start = segment["first_frame"]
        # An answer to gold with the very boxes of an earlier one fails. The operator's is the first.
        shift = next(self._gold_answers) / 1000 if start == 0 else 0
        for truth in self._truths:
            boxes = truth.boxes[start : start + job["frames"]] + shift
            if np.isfinite(boxes).all():
                frames = (*range(0, len(boxes) - 1, 15), len(boxes) - 1)
                id = f"t{truth.id}"
                drawn[id] = track(id, "vehicle", [(n, boxes[n].tolist()) for n in frames])
                await editor.save([drawn[id]])
                await asyncio.sleep(self._pause)
                stored = await api("GET", editor.path)
                self.lost_edits += stored["tracks"] != list(drawn.values())
        await editor.submit(paths := await editor.paths())
        if start or api is self.operator:
            self._seen[segment["id"]] = paths["paths"]
        job = await editor.checked()
        assert job["state"] == "accepted"
        return job


def kill_until(done, server, name, seed, least, pause):
    """Kills one process with SIGKILL and restarts it, at least `least` times and until `done` is set.

    It lives for up to `pause` seconds each time. Returns the number of kills.
    """
    chance, kills = random.Random(seed), 0
    while kills < least or not done.is_set():
        time.sleep(chance.uniform(0, pause))
        server.kill(name)
        server.restart(name)
        kills += 1
    return kills
