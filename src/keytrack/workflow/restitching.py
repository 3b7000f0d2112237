"""Having a segment stitched again for a reason other than new work."""

from keytrack.domain.events import SegmentChanged
from keytrack.infra.db.database import Transaction
from keytrack.infra.db.tables.review import Restitch


async def restitch(transaction: Transaction, video_id: str, segment_id: str) -> None:
    """The segment counts as behind from this commit on, so an export waits for the outcome."""
    await transaction.exec(
        transaction.upsert(Restitch)
        .values(segment_id=segment_id, revision=1)
        .on_conflict_do_update(index_elements=["segment_id"], set_={"revision": Restitch.revision + 1})
    )
    transaction.emit(SegmentChanged(video_id=video_id, segment_id=segment_id))
