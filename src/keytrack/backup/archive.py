"""Writing and reading the zip: `keytrack.json`, `tables/NAME.jsonl` and `media/KEY`."""

import json
import re
from collections.abc import AsyncIterator, Callable, Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile

from alembic.migration import MigrationContext
from sqlalchemy import Connection, func, select

from keytrack.backup.resuming import resume_work
from keytrack.backup.rows import dump_table, load_table, tables_of
from keytrack.context import Context
from keytrack.db.migrate import upgrade
from keytrack.errors import BadInput, Conflict
from keytrack.media.store import CHUNK
from keytrack.replacing import replacing

FORMAT = {"format": "keytrack-backup", "version": 1}
_MANIFEST, _MEDIA = "keytrack.json", "media/"
_KEY = re.compile(r"([\w-]+/)+[\w-][\w.-]*")

Progress = Callable[[Sequence[str]], Iterable[str]]


async def back_up(context: Context, file: Path, progress: Progress = iter) -> None:
    """Safe while keytrack runs: the rows are one snapshot, and the media that they name never change."""
    with replacing(file, mode=0o600) as out, ZipFile(out, "w", ZIP_DEFLATED, compresslevel=1) as archive:
        async with context.db.read() as session:
            await (await session.connection()).run_sync(_dump, archive)
        for key in progress(await context.media.keys()):
            with suppress(FileNotFoundError):  # Deleted meanwhile.
                async with context.media.local(key) as source:
                    archive.write(source, _MEDIA + key, compress_type=ZIP_STORED)


def _dump(connection: Connection, archive: ZipFile) -> None:
    schema = MigrationContext.configure(connection).get_current_revision()
    archive.writestr(_MANIFEST, json.dumps({**FORMAT, "schema": schema}))
    for table in tables_of(connection):
        with archive.open(f"tables/{table.name}.jsonl", "w", force_zip64=True) as lines:
            dump_table(connection, table, lines)


async def restore(context: Context, file: Path, progress: Progress = iter) -> None:
    """Into an installation with no projects. The rows go last, all or none, so it can be run again."""
    try:
        with ZipFile(file) as archive:
            manifest = json.loads(archive.read(_MANIFEST))
            if not FORMAT.items() <= manifest.items():
                raise BadInput(f"{file} was written by a newer keytrack.")
            async with context.db.writer.begin() as connection:
                await connection.run_sync(_refuse_to_overwrite)
            keys = [name.removeprefix(_MEDIA) for name in archive.namelist() if name.startswith(_MEDIA)]
            if strange := [key for key in keys if not _KEY.fullmatch(key)]:
                raise BadInput(f"{file} holds {strange[0]!r}, which keytrack did not write.")
            for key in progress(keys):
                await context.media.put(key, _chunks(archive, _MEDIA + key))
            async with context.db.write() as transaction:
                await (await transaction.connection()).run_sync(_load, archive, manifest["schema"])
                await resume_work(transaction)
                await transaction.commit()
    except (BadZipFile, KeyError) as error:
        raise BadInput(f"{file} is not a whole keytrack backup: {error}") from None


async def _chunks(archive: ZipFile, name: str) -> AsyncIterator[bytes]:
    with archive.open(name) as member:
        while chunk := member.read(CHUNK):
            yield chunk


def _refuse_to_overwrite(connection: Connection) -> None:
    (projects,) = (table for table in tables_of(connection) if table.name == "projects")
    if connection.scalar(select(func.count()).select_from(projects)):
        raise Conflict("This installation holds projects. Restore into an empty one.")


def _load(connection: Connection, archive: ZipFile, schema: str) -> None:
    """Rebuild the tables as they were then, fill them, and migrate them like any other database."""
    _refuse_to_overwrite(connection)
    for table in reversed(tables_of(connection)):
        table.drop(connection)
    upgrade(connection, schema)
    for table in tables_of(connection):
        if table.name != "alembic_version":
            with archive.open(f"tables/{table.name}.jsonl") as lines:
                load_table(connection, table, lines)
    upgrade(connection)
