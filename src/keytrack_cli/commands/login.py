"""Keeping a server and a token for later commands."""

import socket
import sys
from contextlib import suppress
from typing import Annotated

import typer

from keytrack.errors import BadInput, KeytrackError, NotSignedIn
from keytrack_cli import status_line
from keytrack_cli.output import escape_controls, print_note
from keytrack_cli.remote import Data


def login(
    server: Annotated[
        str | None, typer.Argument(metavar="URL", help="By default, the server that runs on --data.")
    ] = None,
    name: Annotated[str | None, typer.Option(help="Yours, as in the console.")] = None,
    token: Annotated[
        bool, typer.Option("--token", help="Keep an API token of your own, in place of signing in.")
    ] = False,
    data: Data = None,
) -> None:
    """Sign in once, for all later commands.

    The password or token is asked for, or read from standard input. Only a token is stored.
    """
    from keytrack.client import Client, models
    from keytrack.client.logins import Login, data_folder, local_login, login_file, read_login

    wanted = models.NewToken(note=f"Command line on {socket.gethostname()}")
    if server is None:
        found = local_login(data_folder(data))
        with Client(found.server, found.token) as client:
            new = found.model_copy(update={"token": client.create_token(wanted).token})
    elif token:
        with Client(server, secret := _ask("Token")) as client:
            new = Login(server=client.server, token=secret, lent=True)
    else:
        with Client(server) as client:
            name = name or _ask("Name", hidden=False)
            session = client.sign_in(models.SignIn(name=name, password=_ask("Password")))
        with Client(server, session.token) as client:
            new = Login(server=client.server, token=client.create_token(wanted).token)
            client.sign_out()
    with Client(new.server, new.token) as client:
        caller = client.show_caller()
    with suppress(KeytrackError):
        if (old := read_login(login_file())) and not old.lent and old.token != new.token:
            Client(old.server, old.token).sign_out()
    new.store(login_file())
    print(escape_controls(f"Signed in to {new.server} as {caller.name}. The token is in {login_file()}."))


def logout() -> None:
    """End the token that `login` made, and forget it."""
    from keytrack.client import Client
    from keytrack.client.logins import login_file, read_login

    if (old := read_login(login_file())) is None:
        print_note("You were not signed in.")
        return
    login_file().unlink()
    try:
        if not old.lent:
            Client(old.server, old.token).sign_out()
    except NotSignedIn:
        pass
    except KeytrackError as error:
        raise type(error)(f"{error} The token is forgotten here; end it in the console too.") from None
    print(escape_controls(f"Signed out of {old.server}."))


def _ask(what: str, *, hidden: bool = True) -> str:
    if sys.stdin.isatty():
        status_line.hide()
        return str(typer.prompt(what, hide_input=hidden, err=True))
    if not (answer := sys.stdin.readline().rstrip("\r\n")):
        raise BadInput(f"Standard input has no {what.lower()}.")
    return answer
