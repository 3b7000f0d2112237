"""Commands that work on an installation's database and media directly, with or without a running server."""

from collections.abc import Awaitable, Callable, Iterable, Sequence
from contextlib import AbstractAsyncContextManager
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, TypeVar

import typer

from keytrack.errors import BadInput
from keytrack_cli import status_line
from keytrack_cli.commands.serve import Data, Host, Port
from keytrack_cli.output import print_note
from keytrack_cli.remote import PARTLY_FAILED

if TYPE_CHECKING:
    from keytrack.infra.context import Context

_Result = TypeVar("_Result")


def _run_with_context(
    opened: AbstractAsyncContextManager["Context"], work: Callable[["Context"], Awaitable[_Result]]
) -> _Result:
    import asyncio

    from asyncpg import PostgresError
    from sqlalchemy.exc import DBAPIError

    async def run() -> _Result:
        async with opened as context:
            return await work(context)

    try:
        return asyncio.run(run())
    except (DBAPIError, PostgresError) as error:
        raise BadInput(f"The database cannot be used: {getattr(error, 'orig', error)}") from None


def _show_progress(keys: Sequence[str]) -> Iterable[str]:
    for number, key in enumerate(keys, start=1):
        status_line.set_text(f"File {number:,} of {len(keys):,}")
        yield key
    status_line.set_text()


def link(data: Data = None, host: Host = None, port: Port = None) -> None:
    """Print a one-time link that adds an operator or resets a password."""
    from keytrack_api.access.links import setup_link
    from keytrack_cli.server import read_settings
    from keytrack_cli.wiring import open_existing

    print(_run_with_context(open_existing(read_settings(data=data, host=host, port=port)), setup_link))


def migrate(data: Data = None) -> None:
    """Make or update the tables and the media store, and stop."""
    from keytrack_cli.server import read_settings
    from keytrack_cli.wiring import open_context

    _run_with_context(open_context(read_settings(data=data)), lambda context: context.media.prepare())


def backup(
    file: Annotated[Path, typer.Argument(dir_okay=False, help="The zip file to write.")], data: Data = None
) -> None:
    """Write the database and all media to one file."""
    from keytrack.infra.backup.writing import back_up
    from keytrack_cli.server import read_settings
    from keytrack_cli.wiring import open_existing

    _run_with_context(
        open_existing(read_settings(data=data)), partial(back_up, file=file, progress=_show_progress)
    )


def restore(file: Annotated[Path, typer.Argument(exists=True, dir_okay=False)], data: Data = None) -> None:
    """Fill an empty installation, of either kind, from a backup."""
    from keytrack.infra.backup import needed, restoring
    from keytrack_cli.server import lock_data_folder, read_settings
    from keytrack_cli.wiring import connect

    settings = read_settings(data=data)
    with lock_data_folder(settings):
        lost = _run_with_context(
            connect(settings), partial(restoring.restore, file=file, progress=_show_progress)
        )
    if lost:
        print_note(
            f"All work was restored, but {file} lacks the files of {needed.describe_owners(lost)}. "
            "If you have the old media folder, copy it into a new data folder and restore there."
        )
        raise typer.Exit(PARTLY_FAILED)
