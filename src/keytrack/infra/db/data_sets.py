"""Reading what is kept about a project as a data set."""

import hashlib
from collections import defaultdict
from collections.abc import Mapping

from pydantic_core import to_json
from sqlalchemy import ColumnElement
from sqlmodel import col, select
from sqlmodel.ext.asyncio.session import AsyncSession

from keytrack.domain.splits import VideoSplit
from keytrack.domain.summaries import SUMMARY_FORMAT
from keytrack.infra.db.tables.exports import SplitRow, SummaryRow
from keytrack.infra.db.tables.ingest import Segment
from keytrack.infra.db.tables.projects import Project, SegmentMark, Video
from keytrack.infra.db.tables.stitcher import StitchedVideo


async def work_versions(session: AsyncSession, *which: ColumnElement[bool]) -> dict[str, str]:
    """For each video that has had work, a text that changes whenever its exported tracks may have."""
    videos = select(Video.id, Video.project_id, Video.ignore_regions, StitchedVideo.revision).join(
        StitchedVideo
    )
    rows = (await session.exec(videos.where(*which))).all()
    settings = select(Project.id, Project.labels, Project.least_box).where(
        col(Project.id).in_(select(Video.project_id).where(*which))
    )
    projects = {id: _digest(labels, least) for id, labels, least in await session.exec(settings)}
    marks = select(Segment.video_id, Segment.number).join_from(SegmentMark, Segment).join(Video)
    excluded = defaultdict(list)
    for video_id, number in await session.exec(marks.where(col(SegmentMark.excluded), *which)):
        excluded[video_id].append(number)
    return {
        id: _digest(projects[project], regions, revision, sorted(excluded[id]))
        for id, project, regions, revision in rows
    }


def export_version(versions: Mapping[str, str], video_id: str | None) -> str:
    """Of one video, or of all that `versions` has."""
    return _digest(versions.get(video_id) if video_id else sorted(versions.items()))


async def unsummarised(session: AsyncSession, *which: ColumnElement[bool]) -> dict[str, str]:
    """The `work_versions` of the videos whose summary is missing or out of date."""
    stored = select(SummaryRow.video_id, SummaryRow.version).join(Video)
    made = dict((await session.exec(stored.where(SummaryRow.format == SUMMARY_FORMAT, *which))).all())
    return {id: now for id, now in (await work_versions(session, *which)).items() if made.get(id) != now}


async def earlier_splits(session: AsyncSession, project_id: str, share: float) -> dict[str, VideoSplit]:
    """By video id, as the project's exports with this share have had them."""
    query = select(SplitRow.video_id, col(SplitRow.split)).join(Video)
    return dict(
        (await session.exec(query.where(Video.project_id == project_id, SplitRow.share == share))).all()
    )


def _digest(*values: object) -> str:
    return hashlib.sha256(to_json(values)).hexdigest()[:16]
