"""Most events that were in the broker are in no backup, so they are made again from what the tables say."""

from sqlalchemy import exists
from sqlmodel import col, select, update

from keytrack.domain import events
from keytrack.domain.jobs import PAID_KINDS, JobKind
from keytrack.infra.db.columns import now
from keytrack.infra.db.database import Transaction
from keytrack.infra.db.stitching import segment_states
from keytrack.infra.db.tables.access import Account
from keytrack.infra.db.tables.events import RELAYED, DeadLetter, OutboxRow
from keytrack.infra.db.tables.exports import ExportResult
from keytrack.infra.db.tables.imports import Import, ImportResult
from keytrack.infra.db.tables.ingest import Ingest, Segment
from keytrack.infra.db.tables.jobs import Job
from keytrack.infra.db.tables.projects import Export, Video
from keytrack.infra.db.tables.quality import Appraisal
from keytrack.infra.db.tables.webhooks import WebhookDelivery


async def resume_work(transaction: Transaction) -> None:
    """Emits an event for all unfinished work. Handlers are safe to run twice, so extra ones do no harm."""
    await transaction.exec(update(OutboxRow).where(col(OutboxRow.due_at) == RELAYED).values(due_at=now()))
    failed = set(await transaction.exec(select(DeadLetter.queue, DeadLetter.subject)))

    def resume(event: events.Event) -> None:
        """Emits the event unless it is a dead letter, which only the operator retries."""
        if (event.queue, event.subject) not in failed:
            transaction.emit(event)

    videos = select(Video.id, col(Ingest.state)).outerjoin(Ingest)
    for video_id, state in (await transaction.exec(videos)).all():
        if state in (None, "cutting"):
            resume(events.VideoSubmitted(video_id=video_id))
        for segment in await segment_states(transaction, video_id):
            if segment.is_behind:
                transaction.emit(events.SegmentChanged(video_id=video_id, segment_id=segment.id))
    jobless = select(Segment.video_id, Segment.id).where(
        ~exists().where(col(Job.segment_id) == Segment.id, col(Job.kind) == JobKind.POOL)
    )
    for video_id, segment_id in await transaction.exec(jobless):
        transaction.emit(events.SegmentsReady(video_id=video_id, segment_ids=(segment_id,)))
    for job in await transaction.exec(select(Job).where(col(Job.state).in_(("leased", "checking")))):
        if job.state == "leased":
            transaction.emit(events.TrackEdited(job_id=job.id, revision=job.revision))
        else:
            transaction.emit(events.JobSubmitted(job_id=job.id, submission_id=str(job.submission_id)))
    unscored = (
        select(Job.id)
        .outerjoin(Appraisal)
        .where(col(Job.settled), col(Job.kind).in_(PAID_KINDS), col(Appraisal.job_id).is_(None))
    )
    for job_id in await transaction.exec(unscored):
        transaction.emit(events.JobSettled(job_id=job_id))
    for account_id in await transaction.exec(
        select(Account.id).where(Account.role == "worker", col(Account.blocked))
    ):
        transaction.emit(events.WorkerBlocked(account_id=account_id))
    for export_id in await transaction.exec(
        select(Export.id).outerjoin(ExportResult).where(col(ExportResult.export_id).is_(None))
    ):
        resume(events.ExportRequested(export_id=export_id))
    imports = select(Import, ImportResult.import_id).outerjoin(ImportResult)
    for request, is_read in await transaction.exec(
        imports.where(~col(Import.done), col(ImportResult.error).is_(None))
    ):
        resume(request.read_event if is_read else events.ImportRequested(import_id=request.id))
    for delivery_id in await transaction.exec(
        select(WebhookDelivery.id).where(WebhookDelivery.attempts == 0)
    ):
        transaction.emit(events.WebhookDue(delivery_id=delivery_id))
