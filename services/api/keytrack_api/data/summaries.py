"""Reading the summaries that the tracker service keeps."""

from sqlalchemy import and_
from sqlmodel import col, select
from sqlmodel.ext.asyncio.session import AsyncSession

from keytrack.domain.summaries import SUMMARY_FORMAT, VideoSummary
from keytrack.infra.db.tables.exports import SummaryRow
from keytrack.infra.db.tables.projects import Video


async def summarised_videos(session: AsyncSession, project_id: str) -> list[tuple[Video, VideoSummary]]:
    """Those that have annotated frames, oldest first. A summary may be out of date."""
    is_readable = and_(col(SummaryRow.video_id) == Video.id, col(SummaryRow.format) == SUMMARY_FORMAT)
    query = (
        select(Video, SummaryRow.summary).join(SummaryRow, is_readable).where(Video.project_id == project_id)
    )
    rows = await session.exec(query.order_by(col(Video.created_at)))
    summaries = ((video, VideoSummary.from_bytes(blob)) for video, blob in rows)
    return [(video, summary) for video, summary in summaries if len(summary.annotated)]
