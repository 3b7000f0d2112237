"""Failed events and API tokens."""

from typing import Annotated

import typer

from keytrack.errors import BadInput
from keytrack_cli.layout import group
from keytrack_cli.output import counted
from keytrack_cli.remote import Id, Remote, on_server

failures = group("failures", "List and retry the work that the server gave up on.")
tokens = group("tokens", "Your API tokens.")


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
    at.done(f"Trying {counted(len(ids), 'event')} again.")


@tokens.command("list")
@on_server
def list_tokens(at: Remote) -> None:
    """Those that have not been deleted."""
    at.list(at.client.list_tokens(), {"id": "id", "note": "note", "created": "created_at"}, "You have none.")


@tokens.command()
@on_server
def create(at: Remote, note: Annotated[str, typer.Argument(metavar="NOTE", help="What it is for.")]) -> None:
    """Print a new token, which is shown only now."""
    from keytrack.client.models import NewToken

    token = at.client.create_token(NewToken(note=note))
    at.show(token, token.token)


@tokens.command()
@on_server
def delete(at: Remote, token_id: Id) -> None:
    """End a token."""
    at.client.delete_token(token_id)
    at.done("Deleted.")
