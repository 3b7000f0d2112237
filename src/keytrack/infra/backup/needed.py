"""The media that rows name. A backup does not migrate, so this reads only columns that every schema has."""

from collections.abc import Iterable
from typing import Literal, NamedTuple

from sqlmodel import col, select
from sqlmodel.ext.asyncio.session import AsyncSession

from keytrack.infra.db.tables.exports import ExportResult
from keytrack.infra.db.tables.imports import Import, ImportResult
from keytrack.infra.db.tables.ingest import Ingest, Segment
from keytrack.infra.db.tables.projects import Example, Video

NOT_IN_BACKUP = "Its files were not in the backup that was restored."
MAX_OWNERS_NAMED = 5


class Owner(NamedTuple):
    kind: Literal["video", "example", "export", "import"]
    id: str
    title: str


async def needed_media(session: AsyncSession) -> dict[str, Owner]:
    """The owner of each media key that rows refer to.

    Thumbnails are left out, since no work depends on them.
    """
    needed, videos = {}, {}
    known_lost = select(Ingest.video_id).where(Ingest.error == NOT_IN_BACKUP)
    query = select(Video.id, Video.name, Video.source_key).where(col(Video.id).not_in(known_lost))
    for video_id, name, key in await session.exec(query):
        needed[key] = videos[video_id] = Owner("video", video_id, f"the video {name}")
    for video_id, key in await session.exec(select(Segment.video_id, Segment.proxy_key)):
        if video_id in videos:
            needed[key] = videos[video_id]
    for example_id in await session.exec(select(Example.id)):
        example = Example(id=example_id, caption="", media_type="")
        needed[example.key] = Owner("example", example_id, f"the example {example_id}")
    for export_id, file in await session.exec(select(ExportResult.export_id, ExportResult.key)):
        if file:
            needed[file] = Owner("export", export_id, f"the export {export_id}")
    unfinished = (
        select(Import.id, Import.video_id, ImportResult.folder, ImportResult.parts)
        .outerjoin(ImportResult)
        .where(~col(Import.done), col(ImportResult.error).is_(None))
    )
    for import_id, video_id, folder, parts in await session.exec(unfinished):
        keys = [Import(id=import_id, video_id=video_id, account_id="").key]
        if folder:  # It has been read.
            keys = [ImportResult(folder=folder).part_key(number) for number in range(parts)]
        needed |= dict.fromkeys(keys, Owner("import", import_id, f"the import {import_id}"))
    return needed


def describe_owners(owners: Iterable[Owner]) -> str:
    named = [owner.title for owner in sorted(set(owners), reverse=True)]
    more = len(named) - MAX_OWNERS_NAMED
    return ", ".join(named[:MAX_OWNERS_NAMED]) + f" and {more:,} more" * (more > 0)
