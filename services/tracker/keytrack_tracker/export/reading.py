"""Reading stitched tracks away from the event loop, with a connection of its own."""

import asyncio
from collections.abc import Awaitable, Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TypeVar

from sqlmodel.ext.asyncio.session import AsyncSession

from keytrack.domain.boxes import Window
from keytrack.domain.stitching.segments import FrozenTrack
from keytrack.infra.db.database import Database
from keytrack.infra.db.proposals import frozen_proposals
from keytrack.infra.db.stitching import frozen_tracks
from keytrack.infra.db.tables.projects import Video
from keytrack.infra.settings import Settings
from keytrack_tracker.export.snapshot import VideoSnapshot, read_snapshot
from keytrack_tracker.export.windows import windows

_Result = TypeVar("_Result")


@dataclass(frozen=True)
class Reader:
    runner: asyncio.Runner
    db: Database

    def read(self, query: Callable[[AsyncSession], Awaitable[_Result]]) -> _Result:
        async def in_session() -> _Result:
            async with self.db.read() as session:
                return await query(session)

        return self.runner.run(in_session())

    def snapshot(self, video_id: str) -> VideoSnapshot | None:
        async def query(session: AsyncSession) -> VideoSnapshot | None:
            video = await session.get(Video, video_id)
            return await read_snapshot(session, video, with_times=False) if video else None

        return self.read(query)

    def windows(self, snapshot: VideoSnapshot) -> Iterator[Window]:
        async def fetch(session: AsyncSession, ids: list[str]) -> Mapping[str, Sequence[FrozenTrack]]:
            proposed = await frozen_proposals(session, ids) if snapshot.unchecked else {}
            return await frozen_tracks(session, ids) | proposed

        return windows(snapshot, lambda ids: self.read(lambda session: fetch(session, ids)))


@contextmanager
def open_reader(settings: Settings) -> Iterator[Reader]:
    with asyncio.Runner() as runner:
        db = Database(settings)
        try:
            yield Reader(runner, db)
        finally:
            runner.run(db.close())
