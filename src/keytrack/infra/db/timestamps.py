"""Reading the times of a video's frames."""

import numpy as np
from numpy.typing import NDArray
from sqlmodel import select
from sqlmodel.ext.asyncio.session import AsyncSession

from keytrack.infra.db.tables.ingest import Segment


async def video_timestamps(session: AsyncSession, video_id: str, frames: int) -> NDArray[np.float64]:
    """Seconds for each of its `frames`, and NaN for those in no segment."""
    timestamps = np.full(frames, np.nan)
    query = select(Segment.first_frame, Segment.timestamps).where(Segment.video_id == video_id)
    async for first, blob in await session.stream(query.execution_options(yield_per=256)):
        seconds = np.frombuffer(blob, "<f8")
        timestamps[first : first + len(seconds)] = seconds
    return timestamps
