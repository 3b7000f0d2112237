"""One server for all these tests, each with a project of its own. Commands run in this process."""

import io
import json
import shlex
import sys
from dataclasses import dataclass

import pytest

from keytrack.client import Client, models
from keytrack_cli.main import main
from tests import videos
from tests.support.server import running


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("served")
    env = {"KEYTRACK_PRIVATE_NETWORKS": "127.0.0.1", "KEYTRACK_MARKET_POLL_SECONDS": "1"}
    with running(folder, env=env) as started:
        started.data = folder / "data"
        started.operator().close()
        yield started
    assert "Traceback" not in started.processes["api"].log.read_text()


@pytest.fixture(autouse=True)
def own_home(tmp_path, monkeypatch):
    """The developer's own login is neither read nor replaced."""
    monkeypatch.chdir(tmp_path)
    for name in ("HOME", "XDG_CONFIG_HOME", "XDG_CACHE_HOME"):
        monkeypatch.setenv(name, str(tmp_path / ".home" / name))


@pytest.fixture
def client(server):
    with Client(server.url, server.token) as opened:
        yield opened


@pytest.fixture
def project(server, client, tmp_path, monkeypatch):
    """Commands go to it by themselves."""
    monkeypatch.setenv("KEYTRACK_DATA", str(server.data))
    monkeypatch.setenv("KEYTRACK_PROJECT", tmp_path.name)
    return client.create_project(
        models.NewProject(name=tmp_path.name, labels=[models.LabelSpec(name="Person")])
    )


@pytest.fixture
def clip(tmp_path):
    """Makes a video, which differs from those of another length."""

    def make(name="clip.mp4", frames=30):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        videos.coded_video(tmp_path / name, frames)
        return tmp_path / name

    return make


@dataclass
class Result:
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture
def keytrack(monkeypatch, capsys):
    def run(line, code=0, stdin="", terminal=False):
        typed = io.StringIO(stdin)
        typed.isatty = lambda: terminal
        monkeypatch.setattr(sys, "stdin", typed)
        monkeypatch.setattr(sys, "argv", ["keytrack", *shlex.split(line)])
        with pytest.raises(SystemExit) as stop:
            main()
        result = Result(*capsys.readouterr())
        assert stop.value.code == code, result
        if code > 1 and not terminal:
            assert result.err.startswith("keytrack: ") and result.err.count("\n") == 1, result
        return result

    return run
