"""API tokens."""

from typing import Annotated

import typer

from keytrack_cli.command_groups import group
from keytrack_cli.remote import Id, Remote, on_server

tokens = group("tokens", "Your API tokens.")


@tokens.command("list")
@on_server
def list_tokens(remote: Remote) -> None:
    """Those that have not been deleted."""
    remote.print_table(
        remote.client.list_tokens(), {"id": "id", "note": "note", "created": "created_at"}, "You have none."
    )


@tokens.command()
@on_server
def create(
    remote: Remote, note: Annotated[str, typer.Argument(metavar="NOTE", help="What it is for.")]
) -> None:
    """Print a new token, which is shown only now."""
    from keytrack.client.models import NewToken

    token = remote.client.create_token(NewToken(note=note))
    remote.print_result(token, token.token)


@tokens.command()
@on_server
def delete(remote: Remote, token_id: Id) -> None:
    """End a token."""
    remote.client.delete_token(token_id)
    remote.print_done("Deleted.")
