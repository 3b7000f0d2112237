"""The event that starts webhook deliveries."""

from sqlmodel import col, select

from keytrack.domain.events import VideoChanged
from keytrack.infra.db.database import Transaction
from keytrack.infra.db.tables.projects import Video
from keytrack.infra.db.tables.webhooks import Webhook


async def emit_video_changed(transaction: Transaction, video_id: str) -> None:
    """Call in a transaction that may finish or fail the video. It emits only if the project has a webhook."""
    webhooks = select(Webhook.id).join(Video, col(Video.project_id) == Webhook.project_id)
    if (await transaction.exec(webhooks.where(Video.id == video_id).limit(1))).first():
        transaction.emit(VideoChanged(video_id=video_id))
