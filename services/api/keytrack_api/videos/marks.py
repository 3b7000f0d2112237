"""The operator's corrections to how a video was cut."""

from fastapi import APIRouter
from pydantic import Field
from sqlmodel import select

from keytrack.domain.tracks import Id, Value
from keytrack.errors import Conflict
from keytrack.infra.db.lookup import get_or_404
from keytrack.infra.db.tables.ingest import Segment
from keytrack.infra.db.tables.projects import SegmentMark
from keytrack.infra.db.webhooks import emit_video_changed
from keytrack.workflow.restitching import restitch
from keytrack_api.access.callers import OPERATORS_ONLY
from keytrack_api.common import Ctx, example

router = APIRouter(tags=["videos"], dependencies=OPERATORS_ONLY)


class SegmentChange(Value):
    """What is left out stays as it is."""

    model_config = example(excluded=True)

    excluded: bool | None = Field(
        default=None,
        description="Make it a gap: no worker is offered it, and no export has it. Work on it is kept.",
    )
    continues: bool | None = Field(
        default=None, description="Undo the cut before it, so that tracks run across."
    )


@router.patch("/segments/{segment_id}", status_code=204)
async def change_segment(context: Ctx, segment_id: Id, body: SegmentChange) -> None:
    """Exclude a segment, or undo a false cut. Both can be taken back, and neither loses work."""
    async with context.db.write() as transaction:
        segment = await get_or_404(transaction, Segment, segment_id, lock=True)
        before = select(Segment.shot).where(
            Segment.video_id == segment.video_id, Segment.number == segment.number - 1
        )
        if body.continues and (await transaction.exec(before)).first() in (None, segment.shot):
            raise Conflict("There is no cut before this segment.")
        mark = await transaction.get(SegmentMark, segment_id) or SegmentMark(segment_id=segment_id)
        transaction.add(mark.sqlmodel_update(body.model_dump(exclude_none=True)))
        await restitch(transaction, segment.video_id, segment_id)
        await emit_video_changed(transaction, segment.video_id)
        await transaction.commit()
