"""Comments that are pinned to a frame or a box.

A worker sees only those on real work that they have submitted, and by a call that is about no job in hand.
So comments say nothing of whether a job that they are given is gold.
"""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime
from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import Field, StringConstraints
from sqlalchemy import ColumnElement, exists, func
from sqlmodel import col, select
from sqlmodel.ext.asyncio.session import AsyncSession

from keytrack.domain.jobs import RESULT_KINDS, JobKind
from keytrack.domain.tracks import Box, Frame, Id, Value
from keytrack.errors import BadInput, Conflict, NotFound
from keytrack.infra.context import Context
from keytrack.infra.db.database import Transaction
from keytrack.infra.db.lookup import get_or_404
from keytrack.infra.db.tables.access import Account, Role
from keytrack.infra.db.tables.comments import Comment, CommentMessage
from keytrack.infra.db.tables.ingest import Segment
from keytrack.infra.db.tables.jobs import Job
from keytrack.infra.db.tables.projects import Video
from keytrack.workflow.people import Person
from keytrack_api.access.callers import Member, SignedIn, Worker
from keytrack_api.common import Ctx, Prose, View, example

router = APIRouter(tags=["comments"])

MAX_MESSAGES = 100  # of one comment
MAX_LISTED = 1000

Text = Annotated[Prose, StringConstraints(strip_whitespace=True, min_length=1, max_length=2000)]

_EXAMPLE = {
    "id": "5b1e7a90c3d8f246",
    "frame": 40,
    "box": [310, 205, 341, 290],
    "resolved": False,
    "messages": [
        {"author": "admin", "text": "Include the feet.", "created_at": "2027-01-01T09:00:00Z"},
    ],
}


class NewComment(Value):
    model_config = example(frame=40, box=[310, 205, 341, 290], text="Include the feet.")

    frame: Frame = Field(description="Counted from the video's start.")
    box: Box | None = Field(default=None, description="Without one, it is about the whole frame.")
    text: Text


class Reply(Value):
    model_config = example(text="Done.")

    text: Text


class Message(View):
    author: str | None = Field(description="A reviewer is not told a worker's name.")
    text: str
    created_at: datetime


class Thread(View):
    id: str
    frame: int
    box: Box | None
    resolved: bool
    messages: list[Message] = Field(description="The comment, and then its answers.")


class CommentView(Thread):
    """`frame` counts from the video's start."""

    model_config = example(
        **_EXAMPLE,
        video_id="71e0c9d24ab8f356",
        video_name="crossing.mp4",
        segment_id="e84b0d6a17c2f935",
        recipient="Worker 1",
        recipient_role="worker",
    )

    video_id: str
    video_name: str
    segment_id: str
    recipient: str | None = Field(
        description="Whose work it is about. A reviewer is not told a worker's name."
    )
    recipient_role: Role | None = Field(description="Null if it is about nobody's work.")


class WorkerComment(Thread):
    """`frame` counts from the job's start."""

    model_config = example(**_EXAMPLE, job_id="4c9a1be07d52f368")

    job_id: str = Field(description="Your latest job on those frames.")


class CommentSearch(Value):
    project_id: Id | None = None
    video_id: Id | None = None
    segment_id: Id | None = None
    resolved: bool | None = None
    mine: bool = Field(default=False, description="Only those on your work, or in which you have written.")
    skip: int = Field(default=0, ge=0, lt=2**31)
    limit: int = Field(default=MAX_LISTED, ge=1, le=MAX_LISTED)


@router.post("/segments/{segment_id}/comments", status_code=201)
async def add_comment(context: Ctx, member: Member, segment_id: Id, body: NewComment) -> CommentView:
    """It goes to the invited worker who last submitted the segment, or else to the member who did."""
    async with context.db.write() as transaction:
        segment = await get_or_404(transaction, Segment, segment_id)
        first, last = segment.first_frame, segment.first_frame + segment.frames - 1
        if not first <= body.frame <= last:
            raise BadInput(f"Frame {body.frame} is not in this segment, whose frames are {first} to {last}.")
        recipient_id = await _last_author(transaction, segment_id)
        comment = Comment(
            segment_id=segment_id, frame=body.frame - first, box=body.box, recipient_id=recipient_id
        )
        transaction.add(comment)
        await transaction.flush()
        transaction.add(CommentMessage(comment_id=comment.id, author_id=member.id, text=body.text))
        (view,) = await _views(transaction, member, [col(Comment.id) == comment.id])
        await transaction.commit()
    return view


async def _last_author(session: AsyncSession, segment_id: str) -> str | None:
    """A worker comes before a member, who may have corrected their work in order to show them how."""
    submitted = select(col(Job.holder_id)).where(
        Job.segment_id == segment_id,
        col(Job.kind).in_(RESULT_KINDS),
        col(Job.settled),
        col(Job.entry_id).is_(None),
    )
    ranked = submitted.order_by(col(Job.kind) == JobKind.OWN, col(Job.opened_at).desc())
    return (await session.exec(ranked.limit(1))).first()


@router.get("/comments")
async def list_comments(
    context: Ctx, member: Member, search: Annotated[CommentSearch, Query()]
) -> list[CommentView]:
    """Comments that meet every condition given, in the order of their videos and frames."""
    equal = (
        (Video.project_id, search.project_id),
        (Video.id, search.video_id),
        (Segment.id, search.segment_id),
        (Comment.resolved, search.resolved),
    )
    conditions = [col(column) == value for column, value in equal if value is not None]
    if search.mine:
        has_written = exists().where(
            col(CommentMessage.comment_id) == Comment.id, col(CommentMessage.author_id) == member.id
        )
        conditions.append(has_written | (col(Comment.recipient_id) == member.id))
    async with context.db.read() as session:
        return await _views(session, member, conditions, search.skip, search.limit)


async def _views(
    session: AsyncSession,
    reader: Person,
    conditions: Sequence[ColumnElement[bool]],
    skip: int = 0,
    limit: int = MAX_LISTED,
) -> list[CommentView]:
    frame = col(Segment.first_frame) + Comment.frame
    query = (
        select(Comment, frame, Video, Account)
        .join_from(Comment, Segment)
        .join_from(Segment, Video)
        .outerjoin_from(Comment, Account)
        .where(*conditions)
        .order_by(col(Video.created_at), frame, col(Comment.created_at))
    )
    rows = (await session.exec(query.offset(skip).limit(limit))).all()
    messages = await _messages(session, reader, [comment.id for comment, *_ in rows])
    return [
        CommentView(
            **dict(comment) | {"frame": video_frame},
            messages=messages[comment.id],
            video_id=video.id,
            video_name=video.name,
            recipient=_name_for(reader, recipient) if recipient else None,
            recipient_role=recipient.role if recipient else None,
        )
        for comment, video_frame, video, recipient in rows
    ]


@router.get("/work/comments")
async def list_own_comments(context: Ctx, worker: Worker) -> list[WorkerComment]:
    """Comments on work that you have submitted: the open ones first, and then the newest."""
    latest_job = (
        select(Job.id)
        .where(Job.segment_id == Comment.segment_id, Job.holder_id == worker.id)
        .where(Job.kind == JobKind.POOL, Job.state != "returned")
        .order_by(col(Job.leased_at).desc())
        .limit(1)
    )
    query = select(Comment, latest_job.scalar_subquery()).where(Comment.recipient_id == worker.id)
    query = query.order_by(col(Comment.resolved), col(Comment.created_at).desc()).limit(MAX_LISTED)
    async with context.db.read() as session:
        rows = (await session.exec(query)).all()
        messages = await _messages(session, worker, [comment.id for comment, _ in rows])
    return [WorkerComment(**dict(row), job_id=job_id, messages=messages[row.id]) for row, job_id in rows]


async def _messages(session: AsyncSession, reader: Person, ids: Sequence[str]) -> dict[str, list[Message]]:
    query = select(CommentMessage, Account).join(Account).where(col(CommentMessage.comment_id).in_(ids))
    messages = defaultdict(list)
    for message, author in await session.exec(query.order_by(col(CommentMessage.created_at))):
        messages[message.comment_id].append(Message(**dict(message), author=_name_for(reader, author)))
    return messages


def _name_for(reader: Person, account: Account) -> str | None:
    return None if (reader.role, account.role) == ("reviewer", "worker") else account.name


async def _lock_comment(transaction: Transaction, person: Person, comment_id: str) -> Comment:
    """To a worker, someone else's comment is as one that does not exist."""
    comment = await transaction.get(Comment, comment_id, with_for_update={"key_share": True})
    if comment is None or (person.role == "worker" and comment.recipient_id != person.id):
        raise NotFound(f"There is no comment with the id {comment_id}.")
    return comment


@router.post("/comments/{comment_id}/replies", status_code=204)
async def answer_comment(context: Ctx, person: SignedIn, comment_id: Id, body: Reply) -> None:
    """An answer opens a resolved comment again, so that it is seen."""
    messages = select(func.count()).where(CommentMessage.comment_id == comment_id)
    async with context.db.write() as transaction:
        comment = await _lock_comment(transaction, person, comment_id)
        if (await transaction.exec(messages)).one() >= MAX_MESSAGES:
            raise Conflict(f"A comment holds at most {MAX_MESSAGES} messages.")
        comment.resolved = False
        transaction.add(CommentMessage(comment_id=comment_id, author_id=person.id, text=body.text))
        await transaction.commit()


@router.put("/comments/{comment_id}/resolution", status_code=204)
async def resolve_comment(context: Ctx, person: SignedIn, comment_id: Id) -> None:
    """Say that it is dealt with. Its worker and any member may."""
    await _set_resolved(context, person, comment_id, True)


@router.delete("/comments/{comment_id}/resolution", status_code=204)
async def reopen_comment(context: Ctx, person: SignedIn, comment_id: Id) -> None:
    """Say that it is not dealt with after all."""
    await _set_resolved(context, person, comment_id, False)


async def _set_resolved(context: Context, person: Person, comment_id: str, resolved: bool) -> None:
    async with context.db.write() as transaction:
        (await _lock_comment(transaction, person, comment_id)).resolved = resolved
        await transaction.commit()
