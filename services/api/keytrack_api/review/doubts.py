"""The review queue: what the stitcher found doubtful, worst first."""

from typing import Annotated, Literal, NamedTuple

from fastapi import APIRouter, Query
from pydantic import Field
from sqlalchemy import ColumnElement, ScalarSelect, exists, func
from sqlmodel import col, delete, select

from keytrack.domain.tracks import Frame, Id
from keytrack.infra.db.lookup import get_or_404
from keytrack.infra.db.tables.ingest import Segment
from keytrack.infra.db.tables.projects import Project, SegmentMark, Video
from keytrack.infra.db.tables.review import Dismissal
from keytrack.infra.db.tables.stitcher import Cause, Doubt, TrackNumber
from keytrack_api.access.callers import TEAM_ONLY
from keytrack_api.common import Ctx, View, example

router = APIRouter(tags=["review"], dependencies=TEAM_ONLY)

Kind = Literal["weak_join", "loose_end", "low_confidence", "disagreement"]
Action = Literal["join", "split"]


class _Wording(NamedTuple):
    kind: Kind
    action: Action | None
    text: str


_WORDINGS: dict[Cause, _Wording] = {
    "weak": _Wording(
        "weak_join", "split", "Track {track} is joined where its boxes agree by only {amount:.0%}."
    ),
    "rival": _Wording("weak_join", "split", "Track {track} is joined, but another fits almost as well."),
    "unjoined": _Wording("loose_end", "join", "Track {track} ends near where track {other} begins."),
    "ends": _Wording("loose_end", None, "Track {track} ends at a border: the next segment lacks it."),
    "begins": _Wording("loose_end", None, "Track {track} begins at a border: the segment before lacks it."),
    "labels": _Wording("disagreement", None, "Tracks {track} and {other} coincide, with different labels."),
    "attribute": _Wording("disagreement", None, "Two segments differ on “{attribute}” for track {track}."),
    "one_sided": _Wording(
        "disagreement", None, "Only one of two segments has track {track} in their overlap."
    ),
    "unsure": _Wording(
        "low_confidence", None, "The tracker is unsure of track {track} for {amount:.0f} frames."
    ),
}


class DoubtView(View):
    id: str
    kind: Kind
    weight: float = Field(description="From 0 to 1. It ranks doubts, and is not a probability.")
    text: str
    frame: int
    segment: int = Field(description="The number of the segment that has `track` on this frame.")
    segment_id: str
    track: int
    other: int | None = Field(description="The track that it may go on as, in the next segment.")
    action: Action | None = Field(description="What would put it right, at the start of the next segment.")


class Doubts(View):
    model_config = example(
        total=1,
        doubts=[
            {
                "id": "7be1a40c96d35f28c0a1d4e7",
                "kind": "loose_end",
                "weight": 0.95,
                "text": "Track 3 ends near where track 8 begins.",
                "frame": 237,
                "segment": 0,
                "segment_id": "e84b0d6a17c2f935",
                "track": 3,
                "other": 8,
                "action": "join",
            }
        ],
    )

    total: int
    doubts: list[DoubtView]


@router.get("/videos/{video_id}/doubts")
async def list_doubts(
    context: Ctx,
    video_id: Id,
    first: Frame = 0,
    limit: Annotated[int, Query(ge=1, le=1000)] = 50,
    dismissed: Annotated[bool, Query(description="List the dismissed ones instead.")] = False,
) -> Doubts:
    """Uncertain joins, tracks that end at a border, low confidence, and neighbours who disagree."""
    looked_at = exists().where(col(Dismissal.doubt_id) == Doubt.id)
    excluded = (
        select(Segment.number).join(SegmentMark).where(Segment.video_id == video_id, SegmentMark.excluded)
    )
    # A doubt about a border is filed halfway between the numbers of its two segments.
    in_result = ((col(Doubt.filed_under) + half).not_in(excluded.correlate(None)) for half in (-0.5, 0, 0.5))
    which = col(Doubt.video_id) == video_id, looked_at if dismissed else ~looked_at, *in_result
    order = col(Doubt.weight).desc(), col(Doubt.frame), col(Doubt.id)
    page = select(Doubt.id).where(*which).order_by(*order).offset(first).limit(limit)
    query = select(
        Doubt,
        Segment.id,
        _video_track(col(TrackNumber.segment_number) == Doubt.segment_number, Doubt.track_id),
        _video_track(col(TrackNumber.segment_number) == Doubt.segment_number + 1, Doubt.other_track_id),
    ).where(
        col(Doubt.id).in_(page), Segment.video_id == Doubt.video_id, Segment.number == Doubt.segment_number
    )
    async with context.db.read() as session:
        project = await get_or_404(session, Project, (await get_or_404(session, Video, video_id)).project_id)
        total = (await session.exec(select(func.count()).where(*which))).one()
        rows = (await session.exec(query.order_by(*order))).all()
    names = {attribute.id: attribute.name for label in project.labels for attribute in label.attributes}
    views = []
    for doubt, segment_id, track, other in rows:
        kind, action, text = _WORDINGS[doubt.cause]
        attribute = names.get(doubt.attribute or "")
        views.append(
            DoubtView(
                **dict(doubt),
                kind=kind,
                action=action,
                text=text.format(track=track, other=other, amount=doubt.amount, attribute=attribute),
                segment=doubt.segment_number,
                segment_id=segment_id,
                track=track,
                other=other,
            )
        )
    return Doubts(total=total, doubts=views)


def _video_track(in_segment: ColumnElement[bool], track_id: str | None) -> ScalarSelect[int]:
    named = TrackNumber.video_id == Doubt.video_id, in_segment, TrackNumber.track_id == track_id
    return select(TrackNumber.video_track).where(*named).scalar_subquery()


@router.put("/doubts/{doubt_id}/dismissal", status_code=204)
async def dismiss_doubt(context: Ctx, doubt_id: Id) -> None:
    """Take it off the queue. It comes back only if the boxes that it is about change."""
    async with context.db.write() as transaction:
        row = {"doubt_id": doubt_id, "video_id": (await get_or_404(transaction, Doubt, doubt_id)).video_id}
        await transaction.exec(transaction.upsert(Dismissal).values(row).on_conflict_do_nothing())
        await transaction.commit()


@router.delete("/doubts/{doubt_id}/dismissal", status_code=204)
async def restore_doubt(context: Ctx, doubt_id: Id) -> None:
    """Put it back on the queue."""
    async with context.db.write() as transaction:
        await get_or_404(transaction, Doubt, doubt_id)
        await transaction.exec(delete(Dismissal).where(col(Dismissal.doubt_id) == doubt_id))
        await transaction.commit()
