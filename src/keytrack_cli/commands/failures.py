"""Work that the server gave up on."""

from typing import Annotated

import typer

from keytrack.errors import BadInput
from keytrack_cli.layout import group
from keytrack_cli.output import counted
from keytrack_cli.remote import Remote, on_server

failures = group("failures", "List and retry the work that the server gave up on.")


@failures.command("list")
@on_server
def list_failures(at: Remote) -> None:
    """The latest 500."""
    columns = {"id": "id", "at": "failed_at", "queue": "queue", "subject": "subject", "error": "error"}
    at.list(at.client.list_failures(), columns, "Nothing has failed.")


@failures.command()
@on_server
def retry(
    at: Remote,
    ids: Annotated[list[str] | None, typer.Argument(metavar="ID")] = None,
    every: Annotated[bool, typer.Option("--all", help="All that are listed.")] = False,
) -> None:
    """Try them again."""
    if every == bool(ids):
        raise BadInput("Give ids, or --all.")
    ids = ids or [failure.id for failure in at.client.list_failures()]
    for failure_id in ids:
        at.client.retry_failure(failure_id)
    at.done(f"Trying {counted(len(ids), 'failure')} again.")
