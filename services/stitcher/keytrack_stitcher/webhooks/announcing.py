"""From a video's state to a delivery for each webhook of its project."""

import hashlib
import json
from dataclasses import dataclass
from typing import Any

from sqlmodel import select
from sqlmodel.ext.asyncio.session import AsyncSession

from keytrack.domain.events import VideoChanged, VideoSubmitted, WebhookDue, WebhookTested
from keytrack.infra.context import Context
from keytrack.infra.db.columns import now
from keytrack.infra.db.database import Transaction
from keytrack.infra.db.stitching import segment_states
from keytrack.infra.db.tables.events import DeadLetter
from keytrack.infra.db.tables.ingest import Ingest
from keytrack.infra.db.tables.projects import Video
from keytrack.infra.db.tables.stitcher import StitchedVideo
from keytrack.infra.db.tables.webhooks import NoticeType, Webhook, WebhookDelivery
from keytrack.workflow.offers import segment_counts


@dataclass(frozen=True)
class Notice:
    type: NoticeType
    occasion: str  # Deliveries of the same type and occasion are sent only once.
    data: dict[str, Any]


async def announce(context: Context, event: VideoChanged) -> None:
    async with context.db.read() as session:
        video = await session.get(Video, event.video_id)
        notice = await _notice(session, video) if video else None
    if video is None or notice is None:
        return
    about = {
        "project_id": video.project_id,
        "video_id": video.id,
        "video_name": video.name,
        "url": context.settings.link(f"/#/videos/{video.id}"),
    }
    webhooks = select(Webhook.id).where(Webhook.project_id == video.project_id)
    async with context.db.write() as transaction:
        for webhook_id in (await transaction.exec(webhooks)).all():
            identity = f"{webhook_id} {video.id} {notice.type} {notice.occasion}"
            delivery_id = hashlib.sha256(identity.encode()).hexdigest()[:32]
            await _add_delivery(transaction, webhook_id, delivery_id, notice.type, about | notice.data)
        await transaction.commit()


async def announce_test(context: Context, event: WebhookTested) -> None:
    async with context.db.write() as transaction:
        if webhook := await transaction.get(Webhook, event.webhook_id):
            await _add_delivery(
                transaction, webhook.id, event.delivery_id, "test", {"project_id": webhook.project_id}
            )
            await transaction.commit()


async def _notice(session: AsyncSession, video: Video) -> Notice | None:
    """What to tell about the video: that it has failed, that it has finished, or nothing yet."""
    ingest = await session.get(Ingest, video.id)
    if ingest and ingest.state == "failed":
        return Notice("video.failed", "", {"error": ingest.error})
    if ingest is None or ingest.state == "cutting":
        dead_letters = select(DeadLetter).where(
            DeadLetter.subject == video.id, DeadLetter.queue == VideoSubmitted.queue
        )
        letter = (await session.exec(dead_letters)).first()
        return Notice("video.failed", letter.id, {"error": letter.error}) if letter else None
    counts = await session.exec(segment_counts().where(Video.id == video.id))
    _, segments, finished, excluded = counts.one()
    if finished + excluded < segments or any(s.is_behind for s in await segment_states(session, video.id)):
        return None
    stitched = await session.get(StitchedVideo, video.id)
    revision = stitched.revision if stitched else 0
    data = {"revision": revision, "segments": segments, "excluded_segments": excluded}
    return Notice("video.finished", str(revision), data)


async def _add_delivery(
    transaction: Transaction, webhook_id: str, delivery_id: str, type: NoticeType, data: dict[str, Any]
) -> None:
    at = now()
    body = json.dumps({"type": type, "timestamp": at.isoformat(timespec="seconds"), "data": data})
    row = WebhookDelivery(id=delivery_id, webhook_id=webhook_id, type=type, body=body, created_at=at)
    insert = transaction.upsert(WebhookDelivery).values(row.model_dump()).on_conflict_do_nothing()
    if (await transaction.exec(insert)).rowcount:
        transaction.emit(WebhookDue(delivery_id=delivery_id))
