"""An export holds all work that was handed in before it, so it waits for the services ahead of it."""

from collections.abc import Sequence
from functools import partial

from sqlalchemy import ColumnElement, exists
from sqlmodel import col, select

from keytrack.domain.jobs import RESULT_KINDS
from keytrack.infra.db.database import Database
from keytrack.infra.db.stitching import segment_states
from keytrack.infra.db.tables.events import DeadLetter
from keytrack.infra.db.tables.exports import ExportLack
from keytrack.infra.db.tables.imports import Import, ImportResult
from keytrack.infra.db.tables.ingest import Segment
from keytrack.infra.db.tables.jobs import CurrentSubmission, Job
from keytrack.infra.db.tables.projects import Video
from keytrack.infra.db.waiting import wait_until_done
from keytrack.workflow.offers import EXCLUDED

_UNCHECKED = "has not been checked yet, which the turk service does"
_UNCONFIRMED = "has not been confirmed by its market yet"


class StitcherBehind(Exception):
    """The export is tried again later."""


async def wait_for_work(
    db: Database, videos: ColumnElement[bool], video_ids: Sequence[str]
) -> tuple[ExportLack, ...]:
    """Waits until submitted work is checked and stitched. Returns the work that stalled before it counted."""
    uncounted: dict[str, ExportLack] = {}

    async def find() -> set[str]:
        nonlocal uncounted
        uncounted = await _uncounted(db, videos)
        return set(uncounted)

    stalled = await wait_until_done(find)
    for video_id in video_ids:
        if behind := await wait_until_done(partial(_segments_behind, db, video_id)):
            raise StitcherBehind(
                f"{len(behind)} finished segments are not stitched yet. Is the stitcher running?"
            )
    return tuple(lack for key, lack in uncounted.items() if key in stalled)


async def _uncounted(db: Database, videos: ColumnElement[bool]) -> dict[str, ExportLack]:
    """Work that was handed in but does not count yet, by the id of its job or import."""
    on_market = (col(Job.state) == "accepted") & ~col(Job.settled) & col(Job.entry_id).is_not(None)
    has_work = exists().where(col(CurrentSubmission.segment_id) == Segment.id)
    place = col(Video.name), col(Segment.first_frame), col(Segment.frames)
    jobs = (
        select(Job.id, Job.state, has_work)
        .add_columns(*place)
        .join_from(Job, Segment)
        .join_from(Segment, Video)
        .where(videos, col(Job.project_id) == Video.project_id, col(Job.kind).in_(RESULT_KINDS), ~EXCLUDED)
        .where((col(Job.state) == "checking") | on_market)
        .order_by(col(Video.created_at), col(Segment.number))
    )
    given_up = exists().where(col(DeadLetter.subject) == Import.id)
    imports = (
        select(Import, Video.name)
        .join(Video)
        .outerjoin(ImportResult)
        .where(videos, ~col(Import.done), col(ImportResult.error).is_(None), ~given_up)
    )
    found = {}
    async with db.read() as session:
        for request, name in await session.exec(imports):
            if request.options.is_work:
                reason = f"the import of {request.options.name} has not ended yet"
                found[request.id] = ExportLack(video=name, reason=reason, replaces=request.options.replace)
        rows = await (await session.connection()).execute(jobs)
    for job_id, state, replaces, name, first, frames in rows:
        why = _UNCHECKED if state == "checking" else _UNCONFIRMED
        reason = f"what was submitted for frames {first} to {first + frames - 1} {why}"
        found[job_id] = ExportLack(video=name, reason=reason, replaces=replaces)
    return found


async def _segments_behind(db: Database, video_id: str) -> set[str]:
    async with db.read() as session:
        return {segment.id for segment in await segment_states(session, video_id) if segment.is_behind}
