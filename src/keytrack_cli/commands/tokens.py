"""API tokens."""

from typing import Annotated

import typer

from keytrack_cli.layout import group
from keytrack_cli.remote import Id, Remote, on_server

tokens = group("tokens", "Your API tokens.")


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
