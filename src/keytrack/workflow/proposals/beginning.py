"""Jobs that begin with a proposal. Whether a job has one must never reveal that it is gold."""

from asyncio import to_thread
from dataclasses import replace
from random import SystemRandom

from sqlalchemy import exists, func
from sqlmodel import col, select
from sqlmodel.ext.asyncio.session import AsyncSession

from keytrack.domain.jobs import GOLD_KINDS
from keytrack.domain.labels import label_error
from keytrack.domain.pay import Terms
from keytrack.domain.planting import with_planted_faults
from keytrack.domain.proposals import EditableProposal
from keytrack.infra.db.columns import now
from keytrack.infra.db.database import Transaction
from keytrack.infra.db.paths import store_path
from keytrack.infra.db.proposals import IS_STANDING, current_proposal_id, load_proposal, store_proposal
from keytrack.infra.db.tables.crowd import Gold
from keytrack.infra.db.tables.ingest import Ingest, Segment
from keytrack.infra.db.tables.jobs import Job
from keytrack.infra.db.tables.projects import Project
from keytrack.infra.db.tables.proposals import ProposalRow
from keytrack.infra.db.tables.work import UNEDITED, TrackRow
from keytrack.workflow.gold import rules_for
from keytrack.workflow.proposals.moved_work import truth_as_moved_work
from keytrack.workflow.truth import read_truth

PROPOSED = "proposed"  # In place of a tracker's version.


def advice_for(terms: Terms) -> str:
    pay = " An object is paid for if you add it, or place one of its boxes."
    advice = (
        "Some boxes are here already, and may be wrong. Check each, and add the objects that are missing."
    )
    return advice + pay * bool(terms.rates.object_cents or terms.rates.label_cents)


async def proposal_of(session: AsyncSession, segment_id: str) -> str | None:
    return (await session.exec(current_proposal_id(segment_id))).first()


async def original_proposal(session: AsyncSession, job: Job) -> str | None:
    """The id of the segment's proposal that the job began with, even if the job has a version of its own."""
    row = await session.get(ProposalRow, job.proposal_id) if job.proposal_id else None
    return (row and row.copy_of) or job.proposal_id


async def gold_without_proposal(session: AsyncSession, project_id: str) -> int:
    """How many gold segments have none. While any has none, no worker gets a proposal."""
    has_one = exists().where(col(ProposalRow.segment_id) == Gold.segment_id, IS_STANDING)
    query = select(func.count()).where(Gold.project_id == project_id, ~col(Gold.practice), ~has_one)
    return (await session.exec(query)).one()


async def proposal_for_worker(session: Transaction, job: Job, real: Job) -> str | None:
    """`job` is `real`, or gold in its place. Gold begins with a proposal only if `real` would have."""
    proposal_id = await proposal_of(session, real.segment_id)
    if proposal_id and (await session.get_one(ProposalRow, proposal_id)).moved_job_id:
        return proposal_id if job is real else await truth_as_moved_work(session, job.segment_id)
    if not proposal_id or await gold_without_proposal(session, real.project_id):
        return None
    return await proposal_of(session, job.segment_id)


async def begin_with_proposal(transaction: Transaction, job: Job, segment: Segment) -> None:
    """Gives a job, which is flushed and has its scope, a copy of the tracks of its `proposal_id`.

    If the job's version of the proposal differs from the segment's, it is stored for this job alone.
    """
    project = await transaction.get_one(Project, job.project_id, populate_existing=True)
    row = await transaction.get_one(ProposalRow, job.proposal_id)
    stored = await load_proposal(transaction, row)
    proposal = _allowed(stored, project, job)
    if job.kind in GOLD_KINDS:
        proposal = await _with_faults(transaction, proposal, job, segment)
    if proposal is not stored:
        own = ProposalRow(segment_id=segment.id, model=row.model, copy_of=row.id, withdrawn_at=now())
        await store_proposal(transaction, own, proposal)
        job.proposal_id = own.id
    job.terms = job.terms.model_copy(update={"proposed": len(proposal.tracks)})
    for position, (id, (track, path)) in enumerate(proposal.tracks.items()):
        copy = TrackRow(job_id=job.id, id=id, position=position, revision=UNEDITED)
        copy.fill(track, job.scope, segment.frames)
        transaction.add(copy)
        await store_path(transaction, copy, path, (), complete=True, tracker_version=PROPOSED)


def _allowed(proposal: EditableProposal, project: Project, job: Job) -> EditableProposal:
    """Without tracks that would not count, or that use what the project's labels no longer have."""
    labels = {label.id: label for label in project.labels}
    tracks = {
        id: each
        for id, each in proposal.tracks.items()
        if not label_error(each.track, labels) and job.scope.includes_track(each.track, len(each.path))
    }
    if len(tracks) == len(proposal.tracks):
        return proposal
    return replace(proposal, tracks=tracks, questions=proposal.questions_about(tracks))


async def _with_faults(
    session: AsyncSession, proposal: EditableProposal, job: Job, segment: Segment
) -> EditableProposal:
    truth = (await read_truth(session, segment.id)).tracks
    rate = (await session.get_one(Ingest, segment.video_id)).rate
    rules = await rules_for(session, job)
    return await to_thread(with_planted_faults, proposal, truth, rules, job.scope, rate, SystemRandom())
