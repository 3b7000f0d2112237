"""A job's revision, pay so far, and tracks out of scope."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from sqlalchemy import bindparam, func
from sqlmodel import col, select
from sqlmodel.ext.asyncio.session import AsyncSession

from keytrack.domain.pay import Pay
from keytrack.domain.tracks import MAX_JOB_BYTES, MAX_TRACKS
from keytrack.errors import BadInput
from keytrack.infra.db.tables.jobs import Job
from keytrack.infra.db.tables.work import IS_OWN_WORK, TrackRow

_COLUMNS = TrackRow.job_id, TrackRow.id, TrackRow.label, TrackRow.counts
_TRACKS = (
    select(*_COLUMNS, IS_OWN_WORK.label("is_own"), func.length(TrackRow.track).label("size"))  # type: ignore[call-overload]
    .where(col(TrackRow.job_id).in_(bindparam("jobs", expanding=True)))
    .order_by(col(TrackRow.position))
)


class JobTotals(NamedTuple):
    revision: int
    pay: Pay | None  # What submitting now would earn. None for unpaid work.
    uncounted: list[str]  # The ids of the tracks that are out of scope.


async def job_totals(session: AsyncSession, *jobs: Job) -> list[JobTotals]:
    """The totals of each job. Raises `BadInput` if one holds too much, which rolls a save back."""
    by_job: dict[str, list[Any]] = {job.id: [] for job in jobs}
    for row in await session.exec(_TRACKS, params={"jobs": list(by_job)}):
        by_job[row.job_id].append(row)
    return [_total(job, by_job[job.id]) for job in jobs]


def _total(job: Job, rows: Sequence[Any]) -> JobTotals:
    if (size := sum(row.size for row in rows)) > MAX_JOB_BYTES:
        raise BadInput(
            f"A job's tracks can take {MAX_JOB_BYTES:,} bytes, and this save would make it {size:,}. "
            "Use fewer key frames."
        )
    if len(rows) > MAX_TRACKS:
        raise BadInput(f"A job can hold {MAX_TRACKS} tracks, and this save would make it {len(rows)}.")
    objects = [(row.label, row.is_own) for row in rows if row.counts]
    return JobTotals(
        revision=job.revision,
        pay=job.terms.pay_for(objects) if job.terms.rates.pays else None,
        uncounted=[row.id for row in rows if not row.counts],
    )
