"""Where webhooks begin."""

from sqlmodel import col, select

from keytrack.domain.events import VideoChanged
from keytrack.infra.db.database import Transaction
from keytrack.infra.db.tables.projects import Video
from keytrack.infra.db.tables.webhooks import Webhook


async def emit_video_changed(transaction: Transaction, video_id: str) -> None:
    """For a transaction that may finish the video or fail it. Costs one look if nobody listens."""
    listeners = select(Webhook.id).join(Video, col(Video.project_id) == Webhook.project_id)
    if (await transaction.exec(listeners.where(Video.id == video_id).limit(1))).first():
        transaction.emit(VideoChanged(video_id=video_id))
