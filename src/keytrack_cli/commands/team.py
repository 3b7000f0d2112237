"""Operators and reviewers."""

from typing import Annotated, Literal

import typer

from keytrack_cli.layout import group
from keytrack_cli.output import confirm
from keytrack_cli.remote import Id, Remote, Yes, on_server

team = group("team", "List, invite and remove operators and reviewers.")


@team.command("list")
@on_server
def list_team(at: Remote) -> None:
    """Everyone who can sign in."""
    columns = {"name": "name", "id": "id", "role": "role", "since": "created_at", "you": "you"}
    at.list(at.client.list_team(), columns, "There is nobody.")


@team.command()
@on_server
def invite(at: Remote, role: Annotated[Literal["operator", "reviewer"], typer.Argument()]) -> None:
    """Print a link by which one person can join."""
    from keytrack.client.models import NewTeamInvitation

    invitation = at.client.invite_member(NewTeamInvitation(role=role))
    at.show_invitation(invitation)


@team.command()
@on_server
def invitations(at: Remote) -> None:
    """The links that can still be used."""
    columns = {"id": "id", "role": "role", "expires": "expires_at"}
    at.list(at.client.list_team_invitations(), columns, "There are none.")


@team.command()
@on_server
def revoke(at: Remote, invitation: Id) -> None:
    """End a link that has not been used."""
    at.client.withdraw_team_invitation(invitation)
    at.done("Revoked.")


@team.command()
@on_server
def remove(at: Remote, name: Annotated[str, typer.Argument(metavar="NAME")], yes: Yes = False) -> None:
    """End someone's password and tokens. Their work stays."""
    from keytrack.client.client import pick

    member = pick("member", name, at.client.list_team())
    confirm(f"{member.name} can no longer sign in, and their tokens stop working.", yes)
    at.client.remove_member(member.id)
    at.done(f"Removed {member.name}.")
