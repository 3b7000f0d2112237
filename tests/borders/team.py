"""Two team members on one video, through the gateway. Segments have 100 frames, and begin 90 apart."""

from dataclasses import dataclass

import numpy as np

from keytrack.domain.timelines import state_at
from tests.review.fixture import ReviewFixture, member
from tests.stitching.videos import Scene
from tests.support.gateway import FRAMES, OVERLAP, ok, save

STEP = FRAMES - OVERLAP


def held_at(timeline, frame):
    return state_at([(change["frame"], change["value"]) for change in timeline], frame)


@dataclass(frozen=True)
class Row:
    """One box. A flag that is untouched counts as unset."""

    id: int | str
    frame: int
    label: str
    box: tuple
    occluded: bool
    walking: bool
    pose: str | None

    @classmethod
    def of(cls, track, frame, box, first=0):
        named = {name.lower(): timeline for name, timeline in track["attributes"].items()}
        walking, pose = (held_at(named.get(name, []), frame) for name in ("walking", "pose"))
        occluded = bool(held_at(track["occluded"], frame))
        return cls(
            track["id"], first + frame, track["label"].lower(), tuple(box[:4]), occluded, bool(walking), pose
        )

    @property
    def look(self):
        """All but its id, with the box rounded as the editor gets it."""
        return (
            self.frame,
            self.label,
            tuple(np.float32(self.box).astype(float).round(2).tolist()),
            self.occluded,
            self.walking,
            self.pose,
        )


class Editor:
    """One person's job on one segment."""

    def __init__(self, team, client, number, job):
        self.team, self.client, self.number, self.job = team, client, number, job
        self.url = f"/api/jobs/{job['id']}"

    async def reload(self):
        self.job = await ok(self.client.get(self.url))
        return self.job

    def track(self, id):
        return next(track for track in self.job["tracks"] if track["id"] == id)

    async def put(self, *tracks, delete=()):
        await ok(save(self.client, self.job, *tracks, delete=delete, revision=self.job["revision"]))
        await self.team.compute_paths(self.job)
        await self.reload()

    async def screen(self):
        paths = await ok(self.client.get(f"{self.url}/paths"))
        return [
            Row.of(self.track(path["track"]), frame, box, STEP * self.number)
            for path in paths["paths"]
            for frame, box in enumerate(path["boxes"])
            if box
        ]

    async def send(self):
        """The reply to submitting."""
        paths = await ok(self.client.get(f"{self.url}/paths"))
        body = {"revision": self.job["revision"], "paths": paths["current"]}
        reply = await self.client.post(f"{self.url}/submission", json=body)
        await self.reload()
        return reply

    async def submit(self, *tracks, delete=()):
        """Returns what was on the screen."""
        if tracks or delete:
            await self.put(*tracks, delete=delete)
        seen = await self.screen()
        reply = await self.send()
        assert reply.is_success, reply.text
        await self.team.settle()
        return seen

    async def merge(self, keep):
        body = {"revision": self.job["revision"], "keep": keep}
        self.job = await ok(self.client.post(f"{self.url}/merge", json=body))


class Team(ReviewFixture):
    @classmethod
    async def start(cls, context, segments=3):
        team = await super().start(context, segments)
        team.first, team.second = team.operator, await member(team, "operator", "Operator 2")
        return team

    async def open(self, client, number):
        return Editor(self, client, number, await ok(client.post(self.of_segment(number, "job"))))

    async def take(self, worker, number):
        return Editor(self, worker, number, await ok(worker.post("/api/work")))

    async def settle(self):
        await self.check_all()
        await self.stitch()

    async def export(self):
        return (await Scene(self.context, self.video, []).export())[1]

    async def rows(self):
        return rows_of(await self.export())


def rows_of(export):
    return [
        Row.of(track, frame, box)
        for track in export["tracks"]
        if "path" in track
        for frame, box in zip(track["path"]["frames"], track["path"]["boxes"], strict=True)
    ]
