"""Commands that work on an installation's database and media directly, with or without a running server."""

from collections.abc import Awaitable, Callable, Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, TypeVar

import typer

from keytrack.errors import BadInput
from keytrack_cli import activity
from keytrack_cli.commands.serve import Data, Host, Port

if TYPE_CHECKING:
    from keytrack.context import Context

_Result = TypeVar("_Result")


def _on_installation(
    work: Callable[["Context"], Awaitable[_Result]], *, existing: bool, **options: object
) -> _Result:
    import asyncio

    from keytrack_cli.server import read_settings
    from keytrack_cli.wiring import open_context

    settings = read_settings(**options)
    if existing and settings.database_url is None and not settings.data.is_dir():
        raise BadInput(f"There is no keytrack data in {settings.data}. Pass the server's --data.")

    async def run() -> _Result:
        async with open_context(settings) as context:
            return await work(context)

    return asyncio.run(run())


def _counted(keys: Sequence[str]) -> Iterable[str]:
    for number, key in enumerate(keys, start=1):
        activity.show(f"File {number:,} of {len(keys):,}")
        yield key
    activity.show()


def link(data: Data = None, host: Host = None, port: Port = None) -> None:
    """Print a one-time link that adds an operator or resets a password."""
    from keytrack_api.access.links import setup_link

    print(_on_installation(setup_link, existing=True, data=data, host=host, port=port))


def migrate(data: Data = None) -> None:
    """Make or update the tables and the media store, and stop."""
    _on_installation(lambda context: context.media.prepare(), existing=False, data=data)


def backup(
    file: Annotated[Path, typer.Argument(dir_okay=False, help="The zip file to write.")], data: Data = None
) -> None:
    """Write the database and all media to one file."""
    from keytrack.backup import archive

    _on_installation(lambda context: archive.back_up(context, file, _counted), existing=True, data=data)


def restore(file: Annotated[Path, typer.Argument(exists=True, dir_okay=False)], data: Data = None) -> None:
    """Fill an empty installation, of either kind, from a backup."""
    from keytrack.backup import archive

    _on_installation(lambda context: archive.restore(context, file, _counted), existing=False, data=data)
