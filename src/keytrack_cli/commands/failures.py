"""Work that the server gave up on."""

from typing import Annotated

import typer

from keytrack.errors import BadInput
from keytrack_cli.command_groups import group
from keytrack_cli.output import pluralize
from keytrack_cli.remote import Remote, on_server

failures = group("failures", "List and retry the work that the server gave up on.")


@failures.command("list")
@on_server
def list_failures(remote: Remote) -> None:
    """The latest 500."""
    columns = {"id": "id", "at": "failed_at", "about": "about", "error": "error"}
    remote.print_table(remote.client.list_failures(), columns, "Nothing has failed.")


@failures.command()
@on_server
def retry(
    remote: Remote,
    ids: Annotated[list[str] | None, typer.Argument(metavar="ID")] = None,
    every: Annotated[bool, typer.Option("--all", help="All that are listed.")] = False,
) -> None:
    """Try them again."""
    if every == bool(ids):
        raise BadInput("Give ids, or --all.")
    ids = ids or [failure.id for failure in remote.client.list_failures()]
    for failure_id in ids:
        remote.client.retry_failure(failure_id)
    remote.print_done(f"Trying {pluralize(len(ids), 'failure')} again.")
