"""Filling an installation that has no projects from a backup."""

from collections.abc import AsyncIterator
from pathlib import Path
from zipfile import ZipFile

from sqlalchemy import Connection, func, select
from sqlalchemy.exc import DataError, IntegrityError
from sqlmodel import col, delete

from keytrack.errors import Conflict
from keytrack.infra.backup.archive import MEDIA, Progress, open_verified, report_corruption, table_member
from keytrack.infra.backup.needed import NOT_IN_BACKUP, Owner, needed_media
from keytrack.infra.backup.resuming import resume_work
from keytrack.infra.backup.rows import load_table, tables_of
from keytrack.infra.context import Context
from keytrack.infra.db.database import Database, Transaction
from keytrack.infra.db.migrate import upgrade
from keytrack.infra.db.tables.access import LOCAL_TOKEN, Token
from keytrack.infra.db.tables.exports import ExportResult
from keytrack.infra.db.tables.imports import ImportResult
from keytrack.infra.db.tables.ingest import Ingest
from keytrack.infra.db.tables.projects import Example
from keytrack.infra.media.store import CHUNK

_BAD_ROWS = (DataError, IntegrityError, KeyError, TypeError, ValueError)


async def restore(context: Context, file: Path, progress: Progress = iter) -> set[Owner]:
    """Restores the backup. Its rows are committed last, all or none, so a failed restore can be run again.

    Returns the owners whose files are missing, which only a backup with no list of its media can cause.
    """
    await _refuse_if_in_use(context.db)
    async with context.db.writer.begin() as connection:
        await connection.run_sync(_refuse_to_overwrite)
    with open_verified(file) as (archive, revision, keys):
        await _refuse_if_in_use(context.db)  # Verifying may have taken long.
        async with context.db.write() as transaction:
            with report_corruption(file, _BAD_ROWS):
                await (await transaction.connection()).run_sync(_load, archive, revision)
            await context.media.prepare()
            for key in progress(keys):
                await context.media.put(key, _chunks(archive, MEDIA + key))
            stored = set(await context.media.keys())
            lost = {owner for key, owner in (await needed_media(transaction)).items() if key not in stored}
            for owner in lost:
                await _mark_lost(transaction, owner)
            await _end_local_tokens(transaction)
            await resume_work(transaction)
            await transaction.commit()
    return lost


async def _refuse_if_in_use(db: Database) -> None:
    if await db.is_used_by_another():
        raise Conflict("Another keytrack is running on this database. Stop all its services, then restore.")


async def _chunks(archive: ZipFile, name: str) -> AsyncIterator[bytes]:
    with archive.open(name) as member:
        while chunk := member.read(CHUNK):
            yield chunk


def _refuse_to_overwrite(connection: Connection) -> None:
    for table in tables_of(connection):
        if table.name == "projects" and connection.scalar(select(func.count()).select_from(table)):
            raise Conflict("This installation holds projects. Restore into an empty one.")


def _load(connection: Connection, archive: ZipFile, revision: str) -> None:
    """Rebuild the tables as they were then, fill them, and migrate them like any other database."""
    _refuse_to_overwrite(connection)
    for table in reversed(tables_of(connection)):
        table.drop(connection)
    upgrade(connection, revision)
    for table in tables_of(connection):
        if table.name != "alembic_version":
            with archive.open(table_member(table.name)) as lines:
                load_table(connection, table, lines)
    upgrade(connection)


async def _mark_lost(transaction: Transaction, owner: Owner) -> None:
    """Marks an owner whose files are missing as failed.

    A video's work can still be exported without pictures.
    """
    match owner.kind:
        case "video":
            ingest = await transaction.get(Ingest, owner.id) or Ingest(video_id=owner.id)
            transaction.add(ingest.sqlmodel_update({"state": "failed", "error": NOT_IN_BACKUP}))
        case "export":
            await transaction.merge(ExportResult(export_id=owner.id, key=None, error=NOT_IN_BACKUP))
        case "import":
            await transaction.merge(ImportResult(import_id=owner.id, folder="", error=NOT_IN_BACKUP))
        case "example":
            await transaction.exec(delete(Example).where(col(Example.id) == owner.id))


async def _end_local_tokens(transaction: Transaction) -> None:
    """Deletes the tokens that were given to whoever could read the old data folder."""
    is_local = (col(Token.kind) == "api") & (col(Token.note) == LOCAL_TOKEN)
    await transaction.exec(delete(Token).where(is_local | col(Token.kind).in_(("setup", "link"))))
