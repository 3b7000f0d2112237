"""Having a segment done a second time when it lacks an object that its neighbour has.

Even careful workers overlook one now and then, which also breaks that object's track in two. See
`keytrack.workflow.omissions` for the second job.
"""

from asyncio import to_thread

from sqlalchemy import exists
from sqlalchemy.orm import aliased
from sqlmodel import col, select
from sqlmodel.sql.expression import Select

from keytrack.domain.jobs import JobKind
from keytrack.infra.context import Context
from keytrack.infra.db.stitching import frozen_tracks
from keytrack.infra.db.tables.access import Account
from keytrack.infra.db.tables.ingest import Segment
from keytrack.infra.db.tables.jobs import CurrentSubmission, Job
from keytrack.infra.db.tables.projects import Project
from keytrack.infra.db.tables.quality import Agreement, Reputation
from keytrack.workflow.locks import lock_project
from keytrack.workflow.new_jobs import pool_job
from keytrack.workflow.offers import count_free_jobs, offered
from keytrack.workflow.omissions import LOSES_BOXES
from keytrack.workflow.reputation import IS_TRUSTED
from keytrack_turk.quality.overlaps import Work, omits


async def redo_omissions(context: Context, project_id: str) -> None:
    """Opens a second job on such segments.

    It waits until nothing else is on offer, when most cheats are known.
    """
    async with context.db.read() as session:
        project = await session.get_one(Project, project_id)
        if not project.crowd.redo_omissions or await count_free_jobs(session, project_id):
            return
        suspects = (await session.exec(_suspects(project_id))).all()
    lacking = set()
    for job, segment, neighbour, neighbour_segment in suspects:
        async with context.db.read() as session:
            frozen = await frozen_tracks(session, (str(job.submission_id), str(neighbour.submission_id)))
        ours, theirs = Work.of(job, segment, frozen), Work.of(neighbour, neighbour_segment, frozen)
        if await to_thread(omits, ours, theirs):
            lacking.add(job.id)
    if lacking:
        async with context.db.write() as transaction:
            await lock_project(transaction, project_id)
            still = {
                job.segment_id
                for job, *_ in await transaction.exec(_suspects(project_id))
                if job.id in lacking
            }
            transaction.add_all(pool_job(project_id, segment_id) for segment_id in still)
            await transaction.commit()


def _suspects(project_id: str) -> Select[Job, Segment, Job, Segment]:
    """A query for a segment's only job, if it has fewer objects in an overlap than a trusted neighbour.

    The neighbour is trusted if it is an operator's, the same worker's, or a qualified worker's who is not in
    doubt. A row has the job, its segment, the neighbour's job and that one's segment.
    """
    neighbour, neighbour_segment, second = aliased(Job), aliased(Segment), aliased(Job)
    current = select(CurrentSubmission.submission_id)
    tested = (
        select(Account.id)
        .join(Reputation)
        .where(Account.project_id == project_id, ~col(Account.blocked), col(Reputation.qualified), IS_TRUSTED)
    )
    not_blocked = select(Account.id).where(Account.project_id == project_id, ~col(Account.blocked))
    has_second = exists().where(
        col(second.segment_id) == Job.segment_id,
        col(second.id) != Job.id,
        col(second.kind) == JobKind.POOL,
        col(second.state).in_(("open", "leased", "checking", "accepted"))
        | ((col(second.reason) == LOSES_BOXES) & col(second.holder_id).in_(not_blocked)),
    )
    return select(Job, Segment, neighbour, neighbour_segment).where(
        offered(project_id),
        Agreement.job_id == Job.id,
        Agreement.other_job_id == neighbour.id,
        Agreement.found < Agreement.expected,
        neighbour_segment.id == neighbour.segment_id,
        col(Job.submission_id).in_(current),
        col(neighbour.submission_id).in_(current),
        (col(neighbour.kind) == JobKind.OWN)
        | col(neighbour.holder_id).in_(tested)
        | (col(neighbour.holder_id) == Job.holder_id),
        tested.where(Account.id != Job.holder_id).exists(),  # Someone who could do it.
        col(Job.based_on).is_(None),  # Else it is a second job itself, or a reviewer has it.
        ~has_second,
    )
