from contextlib import ExitStack

import pytest

from tests import videos
from tests.editor.harness import FRAMES, SIZE, EditorHarness
from tests.support.server import running


@pytest.fixture(scope="package")
def home(tmp_path_factory):
    return tmp_path_factory.mktemp("editor")


@pytest.fixture(scope="package")
def server(home):
    with running(home) as started:
        started.wait_until_ready()
        yield started


@pytest.fixture(scope="package")
def clip(home):
    """A square that slides to the right by a pixel a frame, under a bar code of the frame's number."""
    return videos.coded_video(home / "square.mp4", FRAMES, *SIZE)


@pytest.fixture
def harness(server, browser, clip):
    with ExitStack() as stack:
        yield (made := EditorHarness(server, browser, clip, stack))
        assert made.page_errors == []
