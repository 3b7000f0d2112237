"""Joining and splitting tracks across segments. The gateway stores the link, and the stitcher applies it."""

from collections import defaultdict
from datetime import datetime
from functools import partial
from typing import Annotated, Literal

from fastapi import APIRouter, Query
from pydantic import Field
from sqlalchemy import ColumnElement
from sqlmodel import col, select
from sqlmodel.ext.asyncio.session import AsyncSession

from keytrack.domain.tracks import Frame, Id, Value
from keytrack.infra.context import Context
from keytrack.infra.db.lookup import get_or_404
from keytrack.infra.db.stitching import LINK_END_HAS_TRACK, segment_states
from keytrack.infra.db.tables.access import Account
from keytrack.infra.db.tables.ingest import Segment
from keytrack.infra.db.tables.projects import Video
from keytrack.infra.db.tables.review import ReviewLink
from keytrack.infra.db.tables.stitcher import LinkEndRow, TrackNumber
from keytrack.workflow.links import add_link, ends_to_join, ends_to_split, restitch_ends
from keytrack_api.access.callers import TEAM_ONLY, Member
from keytrack_api.common import Ctx, View, example
from keytrack_api.long_polling import Wait, wait_for

router = APIRouter(tags=["review"], dependencies=TEAM_ONLY)

Number = Annotated[int, Field(ge=0, lt=2**31)]


class NewJoin(Value):
    model_config = example(track=3, other=8)

    track: Number
    other: Number
    segment: Number | None = Field(
        default=None,
        description="For two tracks that were mixed up: from this segment on, `track` goes on as `other`. "
        "Without it, they must have no segment in common, and their order does not matter.",
    )


class NewSplit(Value):
    model_config = example(track=3, segment=2)

    track: Number
    segment: Number = Field(description="From this segment on, it is another object and gets a new id.")


class LinkView(View):
    model_config = example(
        id="f09c52e7a3d8146b",
        joined=True,
        segment=1,
        frame=260,
        earlier_track=3,
        later_track=3,
        state="applied",
        by="reviewer 1",
        created_at="2027-01-01T09:00:00Z",
    )

    id: str
    joined: bool
    segment: int = Field(description="The number of the later track's segment.")
    frame: int
    earlier_track: int | None = Field(description="The id that this end has now.")
    later_track: int | None
    state: Literal["pending", "applied", "lapsed"] = Field(
        description="It has lapsed while a track is missing, their labels differ, or a newer link stands."
    )
    by: str
    created_at: datetime


@router.post("/videos/{video_id}/joins", status_code=201)
async def join_tracks(context: Ctx, member: Member, video_id: Id, body: NewJoin, wait: Wait = 5) -> LinkView:
    """Make two tracks one, however long the object was away. The older id stays."""
    async with context.db.write() as transaction:
        await get_or_404(transaction, Video, video_id)
        track_ends = await ends_to_join(transaction, video_id, body.track, body.other, body.segment)
        link = await add_link(transaction, video_id, member.id, track_ends, joined=True)
        await transaction.commit()
    return await _view_when_applied(context, link, wait)


@router.post("/videos/{video_id}/splits", status_code=201)
async def split_track(context: Ctx, member: Member, video_id: Id, body: NewSplit, wait: Wait = 5) -> LinkView:
    """End a track at a border. Within a segment, split it in the editor."""
    async with context.db.write() as transaction:
        await get_or_404(transaction, Video, video_id)
        track_ends = await ends_to_split(transaction, video_id, body.track, body.segment)
        link = await add_link(transaction, video_id, member.id, track_ends, joined=False)
        await transaction.commit()
    return await _view_when_applied(context, link, wait)


@router.get("/videos/{video_id}/links")
async def list_links(
    context: Ctx, video_id: Id, first: Frame = 0, limit: Annotated[int, Query(ge=1, le=1000)] = 50
) -> list[LinkView]:
    """Reviewers' joins and splits, newest first."""
    async with context.db.read() as session:
        await get_or_404(session, Video, video_id)
        return await _views(session, video_id, ~col(ReviewLink.imported), first=first, limit=limit)


@router.delete("/links/{link_id}", status_code=204)
async def undo_link(context: Ctx, link_id: Id, wait: Wait = 5) -> None:
    """Take back a join or split, so that the stitcher's own link counts again."""
    async with context.db.write() as transaction:
        link = await get_or_404(transaction, ReviewLink, link_id)
        await transaction.delete(link)
        await restitch_ends(transaction, link)
        await transaction.commit()
    await _wait_for_stitcher(context, link, wait)


async def _unstitched_ends(session: AsyncSession, video_id: str, links: list[ReviewLink]) -> set[int]:
    """The numbers of the links' segments that the stitcher has yet to catch up on."""
    numbers = {number for link in links for number in (link.earlier_segment, link.later_segment)}
    states = await segment_states(session, video_id, col(Segment.number).in_(numbers))
    return {state.number for state in states if state.is_behind}


async def _wait_for_stitcher(context: Context, link: ReviewLink, wait: float) -> None:
    read = partial(_unstitched_ends, video_id=link.video_id, links=[link])
    await wait_for(context, link.video_id, wait, read, lambda behind: not behind)


async def _view_when_applied(context: Context, link: ReviewLink, wait: float) -> LinkView:
    await _wait_for_stitcher(context, link, wait)
    async with context.db.read() as session:
        await get_or_404(session, ReviewLink, link.id)
        return (await _views(session, link.video_id, col(ReviewLink.id) == link.id))[0]


async def _views(
    session: AsyncSession, video_id: str, *which: ColumnElement[bool], first: int = 0, limit: int = 1
) -> list[LinkView]:
    query = select(ReviewLink, Account.name).join(Account).where(ReviewLink.video_id == video_id, *which)
    rows = (
        await session.exec(query.order_by(col(ReviewLink.created_at).desc()).offset(first).limit(limit))
    ).all()
    held = select(LinkEndRow.link_id, LinkEndRow.outgoing, TrackNumber.video_track).where(
        col(LinkEndRow.link_id).in_([link.id for link, _ in rows]), LINK_END_HAS_TRACK
    )
    tracks: defaultdict[str, dict[bool, int]] = defaultdict(dict)
    for link_id, outgoing, track in await session.exec(held):
        tracks[link_id][outgoing] = track
    behind = await _unstitched_ends(session, video_id, [link for link, _ in rows])
    views = []
    for link, name in rows:
        earlier, later = tracks[link.id].get(True), tracks[link.id].get(False)
        holds = None not in (earlier, later) and (earlier == later) == link.joined
        waits = behind & {link.earlier_segment, link.later_segment}
        views.append(
            LinkView(
                **dict(link),
                segment=link.later_segment,
                earlier_track=earlier,
                later_track=later,
                state="pending" if waits else "applied" if holds else "lapsed",
                by=name,
            )
        )
    return views
