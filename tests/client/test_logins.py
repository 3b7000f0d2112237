import socket
import stat

import pytest

from keytrack.client import Client
from keytrack.client.logins import Login, login_file, read_login, serving_file
from keytrack.errors import NotSignedIn
from keytrack.infra.settings import Settings
from keytrack_cli.local_login import provide_local_login
from tests.support.gateway import Gateway, ok, refused
from tests.support.receiver import receiver
from tests.support.server import NAME, PASSWORD


def mode(path):
    return stat.S_IMODE(path.stat().st_mode)


def test_beside_the_server_no_login_is_needed(keytrack, server, tmp_path):
    assert "keytrack login" in keytrack("team", code=3).err
    assert "No keytrack is running" in keytrack("team --data elsewhere", code=4).err
    (tmp_path / "keytrack-data").mkdir()
    assert "Start `keytrack serve`" in keytrack("team", code=4).err
    (tmp_path / "keytrack-data").rmdir()
    (tmp_path / "keytrack-data").symlink_to(server.data)
    assert [one["name"] for one in keytrack("team --json").json if one["you"]] == [NAME]
    assert mode(serving_file(server.data)) == 0o600


async def test_the_local_token_ends_with_its_process_or_at_the_next_start(sqlite_context):
    gateway, file = Gateway(sqlite_context), serving_file(sqlite_context.settings.data)
    async with provide_local_login(sqlite_context):
        crashed = gateway.client(read_login(file).token)
        await ok(crashed.get("/api/projects"))
        async with provide_local_login(sqlite_context):
            await refused(crashed.get("/api/projects"), 401)
            later = gateway.client(read_login(file).token)
        await refused(later.get("/api/projects"), 401)
        assert not file.exists()


def test_login_stores_a_token_for_the_user_alone_and_logout_ends_it(keytrack, server):
    assert "Wrong name" in keytrack(f"login {server.url} --name {NAME}", code=3, stdin="wrong\n").err
    assert not login_file().exists()
    tokens = []
    for line in (f"login {server.url}/ --name {NAME}", f"login --data {server.data}"):
        keytrack(line, stdin=PASSWORD + "\n")
        assert (mode(login_file()), PASSWORD in login_file().read_text()) == (0o600, False)
        tokens.append(read_login(login_file()).token)
        assert "Command line on" in keytrack("tokens").out
    keytrack("logout")
    keytrack("tokens", code=3)
    for token in tokens:
        with pytest.raises(NotSignedIn):
            Client(server.url, token).show_caller()


def test_a_token_of_ones_own_works_in_three_ways_and_outlives_logout(keytrack, server, monkeypatch):
    made = keytrack(f"tokens create nightly --json --data {server.data}").json
    keytrack(f"login {server.url} --token", stdin=made["token"] + "\r\n")
    keytrack("failures")
    keytrack("logout")
    keytrack(f"failures --server {server.url} --token {made['token']}")
    monkeypatch.setenv("KEYTRACK_SERVER", server.url)
    monkeypatch.setenv("KEYTRACK_TOKEN", made["token"])
    keytrack(f"tokens delete {made['id']}")
    assert "unknown or has expired" in keytrack("failures", code=3).err


def test_a_stored_token_goes_to_no_other_server(keytrack, server):
    Login(server=server.url, token=server.token).store(login_file())
    with receiver() as other:
        assert "no token for" in keytrack(f"projects --server {other.url}", code=3).err
    assert other.received == []


@pytest.mark.parametrize(
    ("answer", "code", "said"),
    [
        ((200, {}, b"<html>"), 2, "does not answer as this version"),
        ((502, {}, b"<html>\n"), 4, "answered 502"),
        ((301, {"Location": "/moved"}, b""), 2, "points to /moved"),
        ((422, {}, b'{"detail": "one\\n\\u001b[2Jtwo"}'), 2, r"one\n\x1b[2Jtwo"),
    ],
)
def test_whatever_answers_gives_one_plain_line(keytrack, answer, code, said):
    with receiver(lambda _: answer) as other:
        assert said in keytrack(f"projects --server {other.url} --token t", code=code).err


def test_a_server_that_is_away(keytrack):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        url = Settings(port=closed.getsockname()[1]).link("")
        assert "No answer from 127.0.0.1" in keytrack(f"projects --server {url} --token t", code=4).err
    assert "https://HOST" in keytrack("projects --server nonsense --token t", code=2).err
