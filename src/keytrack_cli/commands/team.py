"""Operators and reviewers."""

from typing import Annotated, Literal

import typer

from keytrack_cli.command_groups import group
from keytrack_cli.output import confirm
from keytrack_cli.remote import Id, Remote, Yes, on_server

team = group("team", "List, invite and remove operators and reviewers.")


@team.command("list")
@on_server
def list_team(remote: Remote) -> None:
    """Everyone who can sign in."""
    columns = {"name": "name", "id": "id", "role": "role", "since": "created_at", "you": "you"}
    remote.print_table(remote.client.list_team(), columns, "There is nobody.")


@team.command()
@on_server
def invite(remote: Remote, role: Annotated[Literal["operator", "reviewer"], typer.Argument()]) -> None:
    """Print a link by which one person can join."""
    from keytrack.client.models import NewTeamInvitation

    invitation = remote.client.invite_member(NewTeamInvitation(role=role))
    remote.print_invitation(invitation)


@team.command()
@on_server
def invitations(remote: Remote) -> None:
    """The links that can still be used."""
    columns = {"id": "id", "role": "role", "expires": "expires_at"}
    remote.print_table(remote.client.list_team_invitations(), columns, "There are none.")


@team.command()
@on_server
def revoke(remote: Remote, invitation: Id) -> None:
    """End a link that has not been used."""
    remote.client.withdraw_team_invitation(invitation)
    remote.print_done("Revoked.")


@team.command()
@on_server
def remove(remote: Remote, name: Annotated[str, typer.Argument(metavar="NAME")], yes: Yes = False) -> None:
    """End someone's password and tokens. Their work stays."""
    from keytrack.client.client import find_by_name

    member = find_by_name("member", name, remote.client.list_team())
    confirm(f"{member.name} can no longer sign in, and their tokens stop working.", yes)
    remote.client.remove_member(member.id)
    remote.print_done(f"Removed {member.name}.")
