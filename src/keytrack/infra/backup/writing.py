"""Making a backup, which is safe while keytrack runs. It is whole, or the file is left as it was."""

import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from alembic.migration import MigrationContext
from msgspec.json import decode
from sqlalchemy import Connection
from sqlmodel import select

from keytrack.errors import BadInput, Conflict
from keytrack.files.atomic import atomic_write, remove_stale_temp_files
from keytrack.infra.backup.archive import (
    FORMAT,
    MANIFEST,
    MEDIA,
    OWN_KEY,
    VERSION,
    Manifest,
    Progress,
    report_corruption,
    table_member,
)
from keytrack.infra.backup.needed import describe_owners, needed_media
from keytrack.infra.backup.rows import dump_table, tables_of
from keytrack.infra.context import Context
from keytrack.infra.db.tables.access import Account
from keytrack.infra.db.tables.projects import Project
from keytrack.infra.media import MediaStore
from keytrack.infra.media.store import prefetched


async def back_up(context: Context, file: Path, progress: Progress = iter) -> None:
    """Copies the media, then dumps the rows from a snapshot whose media are all in the zip by then."""
    await _refuse_to_replace_another(context, file)
    stored = await _own_keys(context.media)
    async with context.db.read() as session:
        absent = (await needed_media(session)).keys() - set(stored)
    await _refuse_lost(context, absent - set(await _own_keys(context.media)) if absent else absent)
    remove_stale_temp_files(file.parent)
    with atomic_write(file, mode=0o600) as out, ZipFile(out, "w", ZIP_DEFLATED, compresslevel=1) as archive:
        copied = await _copy(context.media, progress(stored), archive)
        while True:
            async with context.db.read() as session:
                needed = await needed_media(session)
                stored = await _own_keys(context.media)
                copied |= await _copy(context.media, (key for key in stored if key not in copied), archive)
                keys = {*needed, *stored}
                if keys <= copied:
                    await (await session.connection()).run_sync(_dump, archive, sorted(keys))
                    return
            await _refuse_lost(context, keys - copied)


async def _own_keys(media: MediaStore) -> list[str]:
    """The store's keys, without other programs' files such as `.DS_Store`, which a restore would refuse."""
    return [key for key in await media.keys() if OWN_KEY.fullmatch(key)]


async def _refuse_lost(context: Context, absent: set[str]) -> None:
    """Raises if a row still refers to an absent key.

    A deletion removes the row first, so that key is lost.
    """
    async with context.db.read() as session:
        lost = [owner for key, owner in (await needed_media(session)).items() if key in absent]
    if lost:
        raise BadInput(
            f"No backup was made: {context.media} lacks the files of {describe_owners(lost)}. "
            "Pass the server's --data, and use its KEYTRACK_ settings."
        )


async def _refuse_to_replace_another(context: Context, file: Path) -> None:
    """Raises if `file` is a backup that shares no project or account id with this installation."""
    theirs: dict[str, set[str]] = {}
    if file.is_file():
        with suppress(BadInput), report_corruption(file), ZipFile(file) as archive:
            theirs = {
                table: {decode(line)["id"] for line in archive.read(table_member(table)).splitlines()}
                for table in ("projects", "accounts")
            }
    if theirs.get("projects"):
        async with context.db.read() as session:
            ours = {*await session.exec(select(Project.id)), *await session.exec(select(Account.id))}
        if ours.isdisjoint(theirs["projects"] | theirs["accounts"]):
            raise Conflict(
                f"{file} is the backup of another installation. Pass the server's --data, or name a new file."
            )


async def _copy(media: MediaStore, keys: Iterable[str], archive: ZipFile) -> set[str]:
    """Copies the objects into the archive, and returns the keys of those that still existed."""
    copied = set()
    for key in keys:
        try:
            chunks = await prefetched(media.stream(key))
        except FileNotFoundError:
            continue
        with archive.open(ZipInfo(MEDIA + key, time.localtime()[:6]), "w", force_zip64=True) as member:
            async for chunk in chunks:
                member.write(chunk)
        copied.add(key)
    return copied


def _dump(connection: Connection, archive: ZipFile, keys: list[str]) -> None:
    for table in tables_of(connection):
        with archive.open(table_member(table.name), "w", force_zip64=True) as lines:
            dump_table(connection, table, lines)
    revision = str(MigrationContext.configure(connection).get_current_revision())
    manifest = Manifest(format=FORMAT, version=VERSION, schema=revision, media=keys)
    # Last, so that what a failed backup has sent down a pipe is never taken for a whole one.
    archive.writestr(MANIFEST, manifest.model_dump_json(by_alias=True))
