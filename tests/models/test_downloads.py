"""Against a stand-in for the Hub, with an empty cache."""

import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from keytrack.errors import BadInput, Unavailable
from keytrack_tracker.proposals import models

pytestmark = pytest.mark.skipif(not models.is_installed(), reason="the models extra is not installed")
WEIGHTS = bytes(3_000_000)


class Hub(BaseHTTPRequestHandler):
    def do_HEAD(self):
        name = self.path.split("/")[2]
        status, code = {"good": (200, ""), "pickled": (404, "EntryNotFound"), "closed": (403, "")}.get(
            name, (404, "RepoNotFound")
        )
        self.send_response(status)
        headers = {"X-Error-Code": code, "X-Repo-Commit": "a" * 40, "ETag": "b" * 64}
        for header in {**headers, "Content-Length": len(WEIGHTS) * (status == 200)}.items():
            self.send_header(*header)
        self.end_headers()

    def do_GET(self):
        self.do_HEAD()
        self.wfile.write(WEIGHTS)

    def log_message(self, *_):
        pass


@pytest.fixture
def hub(monkeypatch, tmp_path):
    from huggingface_hub import constants

    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        address = f"http://127.0.0.1:{server.server_port}"
        template = constants.HUGGINGFACE_CO_URL_TEMPLATE.replace(constants.ENDPOINT, address)
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        monkeypatch.setattr(constants, "ENDPOINT", address)
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path))
        yield server
        server.shutdown()


@pytest.fixture
def downloads(hub):
    from keytrack_tracker.proposals.models import downloads

    return downloads


def test_a_download_is_announced_once_and_then_works_offline(hub, downloads):
    assert "some/good (3 MB) will be downloaded" in downloads.download_notice("some/good")
    path = downloads.fetch("some/good", downloads.WEIGHTS)
    hub.shutdown()
    hub.server_close()
    assert downloads.download_notice("some/good") is None
    assert downloads.fetch("some/good", downloads.WEIGHTS) == path
    assert path.read_bytes() == WEIGHTS
    with pytest.raises(Unavailable, match=r"some/other could not be downloaded .*refused"):
        downloads.download_notice("some/other")


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("some/pickled", "has no model.safetensors"),
        ("some/typo", "Check the name"),
        ("some/closed", "HF_TOKEN"),
        ("./no such/folder", "neither a folder nor a model"),
    ],
)
def test_a_model_that_cannot_be_had_names_the_cause(downloads, name, cause):
    with pytest.raises(BadInput, match=cause):
        downloads.download_notice(name)
    with pytest.raises(BadInput, match=cause):
        downloads.fetch(name, downloads.WEIGHTS)
