"""Reading a video where it is stored."""

from itertools import count
from zipfile import ZipFile

import cv2
import numpy as np
import pytest

from keytrack.errors import BadInput, Unavailable
from keytrack.files.remote import RemoteFile
from keytrack_tracker.video.reader import open_source
from tests.videos import encode

NOISE = np.random.default_rng(0).integers(0, 256, (12, 240, 320, 3), np.uint8)


@pytest.fixture(params=["clip.mp4", "clip.mkv", "clip.ts", "clip.avi", "frames.zip"])
def file(request, tmp_path, monkeypatch):
    monkeypatch.setattr("keytrack.files.remote._BUFFER_BYTES", 2**16)
    path = tmp_path / request.param
    if path.suffix != ".zip":
        return encode(path, NOISE, options={"qp": "10"})
    with ZipFile(path, "w") as archive:
        for number, picture in enumerate(NOISE):
            archive.writestr(f"{number}.jpg", cv2.imencode(".jpg", picture)[1].tobytes())
    return path


def remote(content, failing=None):
    """The fetch of this number fails, and no other. Also the counter of fetches."""
    fetches = count()

    def fetch(start, stop):
        if next(fetches) == failing:
            raise Unavailable("away")
        return content[start:stop]

    return RemoteFile(fetch, len(content)), fetches


def pictures(source):
    return [picture.planes().y.tobytes() for picture in open_source(source, name="clip").frames()]


def test_it_gives_the_pictures_of_the_file(file):
    assert pictures(remote(file.read_bytes())[0]) == pictures(file)


def test_a_store_that_falters_is_never_taken_for_damage_or_for_the_end(file):
    whole, fetches = remote(file.read_bytes())
    assert len(pictures(whole)) == len(NOISE)
    for failing in range(next(fetches)):
        with pytest.raises(Unavailable):
            pictures(remote(file.read_bytes(), failing)[0])


@pytest.mark.parametrize("content", [b"x", b"PK\x03\x04", bytes(100_000)])
def test_what_is_no_video_is_refused(content):
    with pytest.raises(BadInput, match="clip is"):
        pictures(remote(content)[0])


def test_no_byte_of_its_start_is_fetched_twice(file):
    content, starts = file.read_bytes(), []

    def fetch(start, stop):
        starts.append(start)
        return content[start:stop]

    assert len(pictures(RemoteFile(fetch, len(content)))) == len(NOISE)
    assert [start for start in starts if start < 2**16] == [0]
