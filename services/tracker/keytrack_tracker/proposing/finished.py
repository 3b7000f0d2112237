"""Choosing the finished segments that a detector learns from, and those that it is scored on."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from itertools import chain, islice, zip_longest
from random import Random

from sqlalchemy import exists, func
from sqlmodel import col, select
from sqlmodel.ext.asyncio.session import AsyncSession
from sqlmodel.sql.expression import SelectOfScalar

from keytrack.infra.db.tables.ingest import Segment
from keytrack.infra.db.tables.jobs import CurrentSubmission
from keytrack.infra.db.tables.projects import Video
from keytrack.infra.db.tables.work import IS_PARTIAL, Submission, SubmittedTrack, TrackRow
from keytrack.workflow.offers import EXCLUDED
from keytrack.workflow.proposals.segments import IS_GOLD

MAX_EXAMPLES = 40  # segments
HOLD_OUT_FROM = 5  # With so many, the newest is left out, so that a new detector is scored at once.

_NEWEST_FIRST = col(Submission.created_at).desc(), col(Segment.id)


def _finished(project_id: str) -> SelectOfScalar[str]:
    """The ids of the segments that have a result with an object in it."""
    return (
        select(Segment.id)
        .join(Video)
        .join(CurrentSubmission)
        .join(Submission)
        .where(Video.project_id == project_id, ~EXCLUDED)
        .where(exists().where(col(SubmittedTrack.submission_id) == Submission.id))
    )


async def count_examples(session: AsyncSession, project_id: str) -> int:
    query = select(func.count()).select_from(_finished(project_id).where(~IS_GOLD).subquery())
    return (await session.exec(query)).one()


async def any_is_gold(session: AsyncSession, segment_ids: Collection[str]) -> bool:
    query = select(Segment.id).where(col(Segment.id).in_(segment_ids), IS_GOLD)
    return (await session.exec(query.limit(1))).first() is not None


async def choose_examples(session: AsyncSession, project_id: str) -> list[str]:
    """Segments drawn for each label in turn, so that a rare label has its share."""
    usable = _finished(project_id).where(~IS_GOLD)
    newest = (await session.exec(usable.order_by(*_NEWEST_FIRST).limit(HOLD_OUT_FROM))).all()
    if len(newest) == HOLD_OUT_FROM:
        usable = usable.where(Segment.id != newest[0])
    labelled = usable.join(TrackRow, col(TrackRow.job_id) == Submission.job_id).add_columns(
        col(TrackRow.label)
    )
    by_label = defaultdict(list)
    for segment_id, label in sorted(await (await session.connection()).execute(labelled.distinct())):
        by_label[label].append(segment_id)
    random = Random(project_id)
    in_turn = zip_longest(*(random.sample(ids, len(ids)) for ids in by_label.values()))
    return list(islice(dict.fromkeys(filter(None, chain.from_iterable(in_turn))), MAX_EXAMPLES))


async def newest_unseen(
    session: AsyncSession, project_id: str, seen: Collection[str], count: int
) -> Sequence[str]:
    """The latest wholly finished segments, gold included, that are not among `seen`."""
    query = _finished(project_id).where(~IS_PARTIAL, col(Segment.id).not_in(seen))
    return (await session.exec(query.order_by(*_NEWEST_FIRST).limit(count))).all()
