"""A job's proposal as the editor receives it."""

import numpy as np
from sqlmodel import col, select
from sqlmodel.ext.asyncio.session import AsyncSession

from keytrack.infra.db.proposals import detections_of
from keytrack.infra.db.tables.jobs import Job
from keytrack.infra.db.tables.projects import Project
from keytrack.infra.db.tables.proposals import ProposalRow, ProposedTrackRow
from keytrack.workflow.model_runners import can_run_detectors
from keytrack.workflow.proposals.beginning import proposal_of
from keytrack_api.jobs.schemas import ComingProposal, DetectionsView, JobProposal
from keytrack_api.proposals.views import activities


async def job_proposal(session: AsyncSession, job: Job) -> JobProposal | None:
    """Only while the job is open, since a gold job's proposal is deleted sooner than others."""
    row = await session.get(ProposalRow, job.proposal_id) if job.proposal_id else None
    if row is None or job.state != "leased":
        return None
    query = select(ProposedTrackRow.id).where(ProposedTrackRow.proposal_id == row.id)
    tracks = await session.exec(query.order_by(col(ProposedTrackRow.position)))
    return JobProposal(tracks=list(tracks), questions=list(row.questions))


async def coming_proposal(session: AsyncSession, job: Job, project: Project) -> ComingProposal | None:
    is_empty = not (job.revision or job.based_on or job.proposal_id) and job.state == "leased"
    if not (is_empty and project.proposing.source != "off" and await can_run_detectors(session)):
        return None
    ready = await proposal_of(session, job.segment_id) is not None
    return ComingProposal(ready=ready, activities=await activities(session, project.id))


async def detections_view(session: AsyncSession, job: Job) -> DetectionsView:
    """Without those that would not count, or whose label the project no longer has."""
    found = await detections_of(session, job) if job.state == "leased" else None
    if found is None:
        return DetectionsView(labels=(), rows=[])
    known = {label.id for label in (await session.get_one(Project, job.project_id)).labels}
    found = found[np.isin(found.labels, list(known))[found.classes] & job.scope.includes(found.xyxy)]
    numbers = np.column_stack([found.xyxy, found.scores]).astype(np.float64).round(2).tolist()
    rows = zip(found.frames.tolist(), numbers, found.classes.tolist(), strict=True)
    return DetectionsView(labels=found.labels, rows=[(frame, *row, label) for frame, row, label in rows])
