"""A project that files are imported into. Segments have 100 frames, and begin 90 apart."""

import asyncio
from io import BytesIO
from zipfile import ZipFile

from keytrack.domain.events import ImportRead, ImportRequested
from keytrack.workflow.imports.applying import apply_import
from keytrack_tracker.export.handler import export
from keytrack_tracker.imports.handler import read
from tests.formats.samples import parsed, written
from tests.review.fixture import ReviewFixture
from tests.stitching.videos import Scene
from tests.support.gateway import ok
from tests.support.rows import emitted


async def send(campaign, content, use, **options):
    text = content if isinstance(content, str) else written(content, "json")
    url = f"/api/videos/{campaign.video.id}/imports"
    return await ok(
        campaign.operator.post(url, params={"use": use, "name": "a.txt", **options}, content=text)
    )


async def imported(campaign, content, use, **options):
    """Uploads and reads an import, and has two replicas store it at once. Returns its view."""
    view, context = await send(campaign, content, use, **options), campaign.context
    await read(context, ImportRequested(import_id=view["id"]))
    if (event := ImportRead(import_id=view["id"])) in await emitted(context, ImportRead):
        applying = asyncio.gather(apply_import(context, event), apply_import(context, event))
        while not applying.done():
            await campaign.check_all()
            await asyncio.sleep(0.02)
        await applying
    return await ok(campaign.operator.get(f"/api/imports/{view['id']}"))


def shapes(content):
    """Each track as its left edge on each frame, whatever its id."""
    return sorted(
        list(zip(track.path.frames.tolist(), track.path.xyxy[:, 0].tolist(), strict=True))
        for track in content.tracks
    )


class ImportFixture(ReviewFixture):
    async def take(self, content, use="finished", **options):
        view = await imported(self, content, use, **options)
        await self.stitch()
        return view

    async def withdraw(self, view):
        await ok(self.operator.delete(f"/api/imports/{view['id']}", params={"withdraw_work": True}))
        await self.stitch()

    async def exclude(self, number, excluded=True):
        await ok(
            self.operator.patch(f"/api/segments/{self.segments[number].id}", json={"excluded": excluded})
        )
        await self.stitch()

    async def exported(self, format, **options):
        scene = Scene(self.context, self.video, [])
        event = await scene.request(format, **options)
        await export(self.context, event)
        result = await scene.result(event)
        return b"".join([chunk async for chunk in self.context.media.stream(result.key)])

    async def names_in(self, format):
        return ZipFile(BytesIO(await self.exported(format))).namelist()

    async def result(self):
        return parsed(await self.exported("json"))

    async def gaps(self):
        return [(gap.first, gap.last) for gap in (await self.result()).header.gaps]

    async def states(self):
        return [segment["state"] for segment in await self.listed_segments()]

    async def golds(self):
        return [gold["number"] for gold in await ok(self.operator.get(f"{self.url}/gold"))]

    async def counts(self):
        video = await ok(self.operator.get(f"/api/videos/{self.video.id}"))
        return [video[f"{kind}_segments"] for kind in ("finished", "partial", "excluded")]
