"""The review queue: what the stitcher found doubtful, worst first."""

from collections.abc import Mapping
from typing import Annotated, Literal, NamedTuple, get_args

from fastapi import APIRouter, Query
from pydantic import Field
from sqlalchemy import ColumnElement, ScalarSelect, case, exists, func
from sqlmodel import col, delete, select

from keytrack.domain.faults import FaultKind
from keytrack.domain.tracks import Frame, Id
from keytrack.infra.db.lookup import get_or_404
from keytrack.infra.db.tables.ingest import Segment
from keytrack.infra.db.tables.projects import Project, SegmentMark, Video
from keytrack.infra.db.tables.review import Dismissal
from keytrack.infra.db.tables.stitcher import Cause, Doubt, TrackNumber
from keytrack_api.access.callers import TEAM_ONLY
from keytrack_api.common import Ctx, View, example

router = APIRouter(tags=["review"], dependencies=TEAM_ONLY)

Kind = Literal[
    "weak_join",
    "loose_end",
    "low_confidence",
    "disagreement",
    "jump",
    "swap",
    "duplicate",
    "broken_track",
    "false_track",
]
Action = Literal["join", "split"]
QuestionKind = Literal["join", "split", "swap", "real"]


class _Wording(NamedTuple):
    kind: Kind
    question: QuestionKind | None
    text: str


_WORDINGS: dict[Cause, _Wording] = {
    "weak": _Wording(
        "weak_join", "split", "Track {track} is joined where its boxes agree by only {amount:.0%}."
    ),
    "rival": _Wording("weak_join", "split", "Track {track} is joined, but another fits almost as well."),
    "moved": _Wording("jump", "split", "Track {track} jumps where one segment takes over from the other."),
    "unjoined": _Wording("loose_end", "join", "Track {track} ends near where track {other} begins."),
    "ends": _Wording("loose_end", None, "Track {track} ends at a border: the next segment lacks it."),
    "begins": _Wording("loose_end", None, "Track {track} begins at a border: the segment before lacks it."),
    "labels": _Wording("disagreement", None, "Tracks {track} and {other} coincide, with different labels."),
    "attribute": _Wording("disagreement", None, "Two segments differ on “{attribute}” for track {track}."),
    "one_sided": _Wording(
        "disagreement", None, "Only one of two segments has track {track} in their overlap."
    ),
    "unsure": _Wording("low_confidence", None, "The tracker is unsure of track {track} for {frames}."),
    "jump": _Wording("jump", "split", "The box of track {track} jumps."),
    "swap": _Wording("swap", "swap", "Tracks {track} and {other} seem to change places."),
    "duplicate": _Wording(
        "duplicate", "join", "Tracks {track} and {other} have much the same box for {frames}."
    ),
    "break": _Wording("broken_track", "join", "Track {other} begins where track {track} was heading."),
    "stray": _Wording("false_track", "real", "Track {track} is there for only {frames}, in mid-picture."),
}
_FAULTS = get_args(FaultKind)  # They lie inside one segment.


class Sighting(View):
    track: int
    frame: int = Field(description="Counted in the whole video.")
    box: tuple[float, ...] = Field(description="Left, top, right and bottom.")


class DoubtQuestion(View):
    kind: QuestionKind = Field(
        description="`join`: are two tracks one object? `split`: is one track the same object before `frame` "
        "and from there on? `swap`: do two change places on `frame`? `real`: is there an object in the box?"
    )
    sightings: list[Sighting] = Field(description="The boxes to look at.")
    tracks: list[str] = Field(
        description="The ids that `track` and `other` have in a correction of the segment, which is what "
        "mends them. Empty at a border, where `action` does."
    )


class DoubtView(View):
    id: str
    kind: Kind
    weight: float = Field(description="From 0 to 1. It ranks doubts, and is not a probability.")
    text: str
    frame: int
    segment: int = Field(description="The number of the segment that has `track` on this frame.")
    segment_id: str
    track: int
    other: int | None = Field(description="A second track: in the next segment if the doubt is at a border.")
    action: Action | None = Field(description="What would put it right, at the start of the next segment.")
    question: DoubtQuestion | None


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
                "question": {
                    "kind": "join",
                    "sightings": [
                        {"track": 3, "frame": 237, "box": [499, 158, 530, 233]},
                        {"track": 8, "frame": 237, "box": [520, 160, 551, 236]},
                    ],
                    "tracks": [],
                },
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
    """Likely faults inside segments and at their borders, the worst first."""
    looked_at = exists().where(col(Dismissal.doubt_id) == Doubt.id)
    excluded = (
        select(Segment.number).join(SegmentMark).where(Segment.video_id == video_id, SegmentMark.excluded)
    )
    # A doubt about a border is filed halfway between the numbers of its two segments.
    in_result = ((col(Doubt.filed_under) + half).not_in(excluded.correlate(None)) for half in (-0.5, 0, 0.5))
    which = col(Doubt.video_id) == video_id, looked_at if dismissed else ~looked_at, *in_result
    order = col(Doubt.weight).desc(), col(Doubt.frame), col(Doubt.id)
    page = select(Doubt.id).where(*which).order_by(*order).offset(first).limit(limit)
    other_segment = Doubt.segment_number + case((col(Doubt.cause).in_(_FAULTS), 0), else_=1)
    query = select(
        Doubt,
        Segment.id,
        _video_track(col(TrackNumber.segment_number) == Doubt.segment_number, Doubt.track_id),
        _video_track(col(TrackNumber.segment_number) == other_segment, Doubt.other_track_id),
    ).where(
        col(Doubt.id).in_(page), Segment.video_id == Doubt.video_id, Segment.number == Doubt.segment_number
    )
    async with context.db.read() as session:
        project = await get_or_404(session, Project, (await get_or_404(session, Video, video_id)).project_id)
        total = (await session.exec(select(func.count()).where(*which))).one()
        rows = (await session.exec(query.order_by(*order))).all()
    names = {attribute.id: attribute.name for label in project.labels for attribute in label.attributes}
    return Doubts(total=total, doubts=[_view(*row, names) for row in rows])


def _view(
    doubt: Doubt, segment_id: str, track: int, other: int | None, names: Mapping[str, str]
) -> DoubtView:
    """`names` are the attributes'."""
    kind, asks, text = _WORDINGS[doubt.cause]
    is_inside = doubt.cause in _FAULTS
    sightings = [
        Sighting(track=other if is_other else track, frame=frame, box=box)
        for frame, is_other, box in doubt.sightings
    ]
    tracks = [id for id in (doubt.track_id, doubt.other_track_id) if id and is_inside]
    frames = f"{doubt.amount:.0f} frame{'' if doubt.amount == 1 else 's'}"
    attribute = names.get(doubt.attribute or "")
    return DoubtView(
        **dict(doubt),
        kind=kind,
        action=None if is_inside else asks,
        question=asks and DoubtQuestion(kind=asks, sightings=sightings, tracks=tracks),
        text=text.format(track=track, other=other, amount=doubt.amount, frames=frames, attribute=attribute),
        segment=doubt.segment_number,
        segment_id=segment_id,
        track=track,
        other=other,
    )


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
