"""Telling a client which files of a folder belong to which video, before it sends them."""

import asyncio
from typing import Annotated

from fastapi import APIRouter
from pydantic import Field
from sqlmodel import col, select

from keytrack.domain.tracks import Id, Value
from keytrack.files.project_folders import sort_by_video
from keytrack.infra.db.lookup import get_or_404
from keytrack.infra.db.tables.projects import Project, Video
from keytrack_api.access.callers import OPERATORS_ONLY
from keytrack_api.common import Ctx, View, example

router = APIRouter(tags=["imports"], dependencies=OPERATORS_ONLY)

MAX_LISTING_BYTES = 30_000_000
MAX_PATHS = 500_000


class FolderListing(Value):
    model_config = example(paths=["crossing/gt/gt.txt", "crossing/seqinfo.ini", "yard.txt"])

    paths: list[Annotated[str, Field(min_length=1, max_length=1000)]] = Field(
        max_length=MAX_PATHS,
        fail_fast=True,
        description="Of its files, relative to it, with `/` between parts.",
    )


class VideoFiles(View):
    video_id: str
    video_name: str
    files: list[int] = Field(description="Indices into `paths`. Import one as it is, and several as a zip.")


class FolderMatch(View):
    model_config = example(
        videos=[{"video_id": "71e0c9d24ab8f356", "video_name": "crossing.mp4", "files": [0, 1]}],
        unmatched=[2],
    )

    videos: list[VideoFiles]
    unmatched: list[int] = Field(
        description="Annotation files that have the name of no video, or of several."
    )


@router.post("/projects/{project_id}/import-matches")
async def match_files(context: Ctx, project_id: Id, body: FolderListing) -> FolderMatch:
    """Sort a folder's files by the videos whose names they have. It changes nothing."""
    query = select(Video.id, Video.name).where(Video.project_id == project_id).order_by(col(Video.created_at))
    async with context.db.read() as session:
        await get_or_404(session, Project, project_id)
        names = dict((await session.exec(query)).all())
    files, unmatched = await asyncio.to_thread(sort_by_video, body.paths, names)
    videos = [VideoFiles(video_id=key, video_name=names[key], files=own) for key, own in files.items()]
    return FolderMatch(videos=videos, unmatched=unmatched)
