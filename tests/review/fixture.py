"""A project with a reviewer's client. Segments have 100 frames, and begin 90 apart."""

from keytrack.domain.events import SegmentChanged
from keytrack_stitcher.service import stitch
from tests.support.gateway import CampaignFixture, ok, save, steps, track
from tests.support.rows import emitted

PASSWORD = "a long passphrase"


def still(name, x, label="person", first=0, stop=None, **timelines):
    outside = steps((stop, True)) if stop else []
    return track(name, label, [(first, (x, 100, x + 40, 140))], outside=outside, **timelines)


async def invite(operator, role="reviewer"):
    return await ok(operator.post("/api/team/invitations", json={"role": role}))


def accept(gateway, invitation, name, password=PASSWORD):
    body = {"secret": invitation["secret"], "name": name, "password": password}
    return gateway.client().post("/api/team", json=body)


async def member(campaign, role="reviewer", name="Reviewer 1"):
    session = await ok(accept(campaign.gateway, await invite(campaign.operator, role), name))
    return campaign.gateway.client(session["token"])


class ReviewFixture(CampaignFixture):
    stitched = 0

    @classmethod
    async def start(cls, context, segments):
        project = await super().start(context, segments)
        project.reviewer = await member(project)
        return project

    def of_video(self, what):
        return f"/api/videos/{self.video.id}/{what}"

    def of_segment(self, number, what):
        return f"/api/segments/{self.segments[number].id}/{what}"

    async def stitch(self):
        events = await emitted(self.context, SegmentChanged)
        for event in events[self.stitched :]:
            await stitch(self.context, event)
        self.stitched = len(events)

    async def work(self, *segments):
        """One worker does the next segments, in order; each is a list of tracks."""
        worker = self.gateway.client(await self.join())
        for tracks in segments:
            await self.finish(worker, await ok(worker.post("/api/work")), *tracks)
        await self.stitch()
        return worker

    async def correct(self, number, *tracks, delete=()):
        job = await ok(self.reviewer.post(self.of_segment(number, "job")))
        await ok(save(self.reviewer, job, *tracks, delete=delete))
        await self.finish(self.reviewer, job)
        await self.stitch()

    def ask(self, what, **body):
        return self.reviewer.post(self.of_video(what), json=body, params={"wait": 0})

    async def link(self, what, **body):
        link = await ok(self.ask(what, **body))
        await self.stitch()
        return link

    async def undo(self, link):
        await ok(self.reviewer.delete(f"/api/links/{link['id']}", params={"wait": 0}))
        await self.stitch()

    async def links(self):
        return await ok(self.reviewer.get(self.of_video("links")))

    async def doubts(self, **params):
        return (await ok(self.reviewer.get(self.of_video("doubts"), params=params)))["doubts"]

    async def tracks(self, number):
        return (await ok(self.reviewer.get(self.of_segment(number, "tracks"))))["tracks"]

    async def ids(self):
        """For each segment, a map from a box's left edge on frame 50 to its track's id."""
        return [
            {round(t["boxes"][50][0]): t["id"] for t in await self.tracks(number) if t["boxes"][50]}
            for number in range(len(self.segments))
        ]

    def send_back(self, number, note="Missed one.", **more):
        return self.reviewer.post(self.of_segment(number, "send-back"), json={"note": note, **more})
