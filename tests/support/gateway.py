"""The API in the test's process. The turk service's handlers are called directly, and paths are straight."""

from dataclasses import dataclass, field

import httpx

from keytrack.domain.events import JobSettled, JobSubmitted, SegmentsReady
from keytrack.domain.paths import straight_path
from keytrack.infra.context import Context
from keytrack.infra.db.paths import pending_tracks, store_path
from keytrack.infra.db.tables.projects import Video
from keytrack_api.access.links import sign_in_secret
from keytrack_api.app import create_app
from keytrack_turk.checking import check_job
from keytrack_turk.opening import open_jobs
from keytrack_turk.quality.appraising import appraise_job
from tests.support.rows import add_segments, add_video, outbox_rows

FRAMES, OVERLAP = 100, 10


def track(name="a", label="person", keys=((0, (10, 10, 50, 90)),), **timelines):
    return {
        "id": name,
        "label": label,
        "keys": [{"frame": frame, "box": list(box)} for frame, box in keys],
        "outside": [],
        "occluded": [],
        "attributes": {},
        **timelines,
    }


def steps(*changes):
    return [{"frame": frame, "value": value} for frame, value in changes]


async def ok(reply):
    reply = await reply
    assert reply.is_success, reply.text
    return reply.json() if reply.content else None


async def refused(reply, status):
    reply = await reply
    assert reply.status_code == status, reply.text
    return reply.json()["detail"]


class Gateway:
    def __init__(self, context: Context):
        self.context = context
        self.app = create_app(context)

    def client(self, token=None):
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        return httpx.AsyncClient(
            transport=httpx.ASGITransport(self.app), base_url="http://test", headers=headers
        )

    async def operator(self):
        link = {"secret": await sign_in_secret(self.context)}
        return self.client((await ok(self.client().post("/api/sessions/link", json=link)))["token"])


@dataclass
class CampaignFixture:
    """A project with one published video of overlapping segments."""

    gateway: Gateway
    operator: httpx.AsyncClient
    video: Video
    segments: list
    invitation: dict
    delivered: set = field(default_factory=set)

    @classmethod
    async def start(cls, context, segments=3):
        gateway = Gateway(context)
        operator = await gateway.operator()
        video = await add_video(context, name="secret-street.mp4")
        segments = await add_segments(
            context, video, [(n * (FRAMES - OVERLAP), FRAMES, 0) for n in range(segments)]
        )
        await open_jobs(context, SegmentsReady(video_id=video.id, segment_ids=[s.id for s in segments]))
        invitation = await ok(operator.post(f"/api/projects/{video.project_id}/invitations", json={}))
        campaign = cls(gateway, operator, video, segments, invitation)
        await ok(campaign.publication("publish", without_gold=True))
        return campaign

    def publication(self, action, **more):
        return self.operator.post(f"{self.url}/publication", json={"action": action, **more})

    @property
    def url(self):
        return f"/api/projects/{self.video.project_id}"

    @property
    def context(self):
        return self.gateway.context

    async def join(self, name="Simulated worker", **more):
        body = {"invitation": self.invitation["secret"], "name": name, **more}
        return (await ok(self.gateway.client().post("/api/workers", json=body)))["token"]

    async def worker(self):
        """A new worker's client, and the job that they took, or None."""
        client = self.gateway.client(await self.join())
        return client, await ok(client.post("/api/work"))

    async def change_project(self, **change):
        return await ok(self.operator.patch(f"/api/projects/{self.video.project_id}", json=change))

    async def open_segment(self, number):
        return await ok(self.operator.post(f"/api/segments/{self.segments[number].id}/job"))

    async def listed_segments(self):
        return await ok(self.operator.get(f"/api/videos/{self.video.id}/segments"))

    async def compute_paths(self, job, complete=True):
        async with self.context.db.write() as transaction:
            for row in await pending_tracks(transaction, job["id"]):
                path = straight_path(row.track, FRAMES)
                await store_path(transaction, row, path, (), complete=complete, tracker_version="straight")
            await transaction.commit()

    async def submit(self, client, job, **more):
        await self.compute_paths(job)
        paths = await ok(client.get(f"/api/jobs/{job['id']}/paths"))
        body = {"revision": paths["revision"], "paths": paths["current"], **more}
        return await ok(client.post(f"/api/jobs/{job['id']}/submission", json=body))

    async def check_all(self):
        await self.deliver(JobSubmitted, check_job)
        await self.deliver(JobSettled, appraise_job)

    async def deliver(self, kind, handler):
        """Hands each waiting event of this kind to the handler, once. Two events may be equal."""
        for row in await outbox_rows(self.context, kind):
            if row.id not in self.delivered:
                self.delivered.add(row.id)
                await handler(self.context, kind.model_validate_json(row.body))

    async def finish(self, client, job, *tracks, **more):
        """Saves any tracks, submits the job and has it checked. Returns the job as it is then."""
        url = f"/api/jobs/{job['id']}"
        if tracks:
            await ok(save(client, job, *tracks, revision=(await ok(client.get(url)))["revision"]))
        await self.submit(client, job, **more)
        await self.check_all()
        return await ok(client.get(url))


def save(client, job, *put, revision=0, delete=()):
    return client.patch(
        f"/api/jobs/{job['id']}/tracks", json={"revision": revision, "put": put, "delete": delete}
    )
