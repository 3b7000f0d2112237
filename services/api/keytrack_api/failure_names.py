"""What a dead letter was about, in words for the operator."""

from sqlalchemy import union_all
from sqlmodel import col, select
from sqlmodel.ext.asyncio.session import AsyncSession

from keytrack.domain import events
from keytrack.infra.db.tables.events import DeadLetter
from keytrack.infra.db.tables.imports import Import
from keytrack.infra.db.tables.ingest import Segment
from keytrack.infra.db.tables.jobs import Job
from keytrack.infra.db.tables.projects import Export, Project, Video

WORK = {
    events.VideoSubmitted.queue: "Cutting a video into segments",
    events.SegmentsReady.queue: "Opening jobs",
    events.TrackEdited.queue: "Tracking after an edit",
    events.JobSubmitted.queue: "Checking a submission",
    events.SegmentChanged.queue: "Joining segments",
    events.ExportRequested.queue: "Writing an export",
    events.ImportRequested.queue: "Reading an imported file",
    events.ImportRead.queue: "Storing an import",
    events.DetectionsRead.queue: "Linking imported detections",
    events.ProposalsDue.queue: "Proposing tracks",
    events.LearningDue.queue: "Learning or scoring a detector",
    events.JobSettled.queue: "Scoring a worker's job",
    events.AssignmentClaimed.queue: "Asking a market about a worker",
    events.WorkerBlocked.queue: "Offering a blocked worker's segments again",
    events.PaymentDecided.queue: "Applying a decision on a payment",
    events.VideoChanged.queue: "Preparing webhook notices",
    events.WebhookTested.queue: "Testing a webhook",
    events.WebhookDue.queue: "Calling a webhook",
    events.ExtraGranted.queue: "Booking extra pay",
    events.WorkerMessaged.queue: "Sending a message to a worker",
    events.MediaCleanupDue.queue: "Deleting media",
}


async def describe(session: AsyncSession, failure: DeadLetter) -> str:
    """Such as "Writing an export: crossing.mp4". The subject may be a video, a project, or belong to one."""
    subject, videos = failure.subject, select(Video.name)
    names = union_all(
        videos.where(Video.id == subject),
        videos.join(Segment).join(Job).where(Job.id == subject),
        videos.join(Import).where(Import.id == subject),
        videos.join(Export).where(Export.id == subject),
        select(Project.name).where(Project.id == subject),
        select(Project.name).join(Export).where(Export.id == subject, col(Export.video_id).is_(None)),
    )
    work, name = WORK.get(failure.queue, "Background work"), await session.scalar(names)
    return f"{work}: {name}" if name else work
