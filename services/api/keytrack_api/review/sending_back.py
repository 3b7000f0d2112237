"""The route that has a finished segment done again."""

from typing import Annotated, Literal

from fastapi import APIRouter
from pydantic import Field, StringConstraints

from keytrack.domain.tracks import Id, Value
from keytrack.workflow.sending_back import send_segment_back
from keytrack_api.access.callers import TEAM_ONLY
from keytrack_api.common import Ctx, Prose, View, example

router = APIRouter(tags=["review"], dependencies=TEAM_ONLY)


class SendBack(Value):
    model_config = example(note="The cyclist on the left has no box.", to_pool=False)

    note: Annotated[Prose, StringConstraints(strip_whitespace=True, min_length=1, max_length=2000)]
    to_pool: bool = Field(default=False, description="Have someone else do it, even if its worker could.")


class SentBack(View):
    model_config = example(to="worker")

    to: Literal["worker", "pool"]


@router.post("/segments/{segment_id}/send-back")
async def send_back(context: Ctx, segment_id: Id, body: SendBack) -> SentBack:
    """Take the segment's work out of the result, and have it done again. Its versions and its pay stay.

    A worker who came by invitation gets the tracks and the note, and is paid for the objects that they add.
    Otherwise it is a new job like any other, without the note, which would show that it is not gold.
    """
    to_worker = await send_segment_back(context, segment_id, body.note, to_pool=body.to_pool)
    return SentBack(to="worker" if to_worker else "pool")
