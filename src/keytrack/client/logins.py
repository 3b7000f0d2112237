"""Finding a server and a token for it. A stored token is sent only to the server that issued it."""

import os
from pathlib import Path
from typing import Literal

from platformdirs import user_config_path
from pydantic import Field, ValidationError

from keytrack.client.base import Model
from keytrack.errors import BadInput, NotSignedIn, Unavailable
from keytrack.files.atomic import atomic_write


class Login(Model):
    version: Literal[1] = 1
    server: str
    token: str = Field(repr=False)
    lent: bool = False  # The user supplied the token, so `keytrack logout` does not revoke it.
    public_url: str | None = None  # For links, where people reach the server by another address.

    def store(self, path: Path) -> None:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with atomic_write(path, mode=0o600) as file:
            file.write(self.model_dump_json().encode())


def login_file() -> Path:
    """Where `keytrack login` keeps its result."""
    return user_config_path("keytrack") / "login.json"


def data_folder(given: Path | None) -> Path:
    return given or Path(os.environ.get("KEYTRACK_DATA") or "keytrack-data")


def serving_file(data: Path) -> Path:
    """The login file that exists while a server runs on this data folder."""
    return data / "serving.json"


def read_login(path: Path) -> Login | None:
    try:
        return Login.model_validate_json(path.read_bytes())
    except FileNotFoundError:
        return None
    except ValidationError:
        raise BadInput(f"{path} is damaged. Delete it.") from None


def local_login(data: Path) -> Login:
    login = read_login(serving_file(data))
    if login is None:
        raise Unavailable(f"No keytrack is running on {data}. Start `keytrack serve` in another terminal.")
    return login


def find_login(server: str | None = None, token: str | None = None, data: Path | None = None) -> Login:
    """Look in the arguments, then the environment, then `keytrack login`'s file, then ./keytrack-data."""
    if data and not server:
        return _with_token(local_login(data), token)
    server = server or os.environ.get("KEYTRACK_SERVER")
    token = token or os.environ.get("KEYTRACK_TOKEN")
    if server and token:
        return Login(server=server, token=token)
    if not server and os.environ.get("KEYTRACK_DATA"):
        return _with_token(local_login(data_folder(None)), token)
    for login in map(read_login, (login_file(), serving_file(data_folder(data)))):
        if login and (not server or login.server == server.rstrip("/")):
            return _with_token(login, token)
    if server:
        raise NotSignedIn(f"There is no token for {server}. Run `keytrack login {server}`, or pass --token.")
    if data_folder(data).is_dir():
        return local_login(data_folder(data))
    raise NotSignedIn(
        "No server is known. Run `keytrack login URL`, or pass the --data of a `keytrack serve` that runs."
    )


def _with_token(login: Login, token: str | None) -> Login:
    return login.model_copy(update={"token": token}) if token else login
