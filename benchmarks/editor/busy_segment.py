"""A 1080p segment with a hundred tracks on it, and pages that show it."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import httpx
from playwright.sync_api import Browser

from benchmarks.report import shared_folder
from tests.editor.page import EditorPage
from tests.support.browser import PLAIN_HOST
from tests.support.server import Server, eventually, upload

CLIP = "adl-rundle-6"
FRAMES = 300
TRACKS = 100


def _track(number: int, label: str) -> dict[str, object]:
    left, top = 40 + number % 20 * 90, 40 + number // 20 * 200
    keys = [
        {"frame": frame, "box": [left + frame / 10, top, left + frame / 10 + 60, top + 150]}
        for frame in (*range(0, FRAMES, 30), FRAMES - 1)
    ]
    return {"id": str(number + 1), "label": label, "keys": keys}


def upload_clip(operator: httpx.Client, mode: str) -> tuple[dict, dict]:
    """Returns the video and its one segment."""
    file = shared_folder() / "clips" / CLIP / "video.mp4"
    video, [segment] = upload(operator, file, {"schedule": {"mode": mode}}, last_frame=FRAMES - 1)
    return video, segment


@contextmanager
def open_editor(server: Server, browser: Browser, segment: dict) -> Iterator[EditorPage]:
    """Opens the editor in a new browser profile, so that nothing is cached."""
    url = f"{server.url.replace('127.0.0.1', PLAIN_HOST)}/work#segment={segment['id']}"
    with browser.new_context(viewport={"width": 1920, "height": 1080}) as context:
        context.add_init_script(f"localStorage['keytrack.operator'] = {server.token!r}")
        context.add_init_script(path=Path(__file__).with_name("probe.js"))
        editor = EditorPage(context.new_page(), 1920, 1080).open(url)
        editor.expect_paths()
        yield editor


class BusySegment:
    def __init__(self, server: Server, browser: Browser) -> None:
        operator = server.operator()
        _, segment = upload_clip(operator, "free")
        self.editor = partial(open_editor, server, browser, segment)
        job = operator.post(f"/api/segments/{segment['id']}/job").json()
        tracks = [_track(number, job["labels"][0]["id"]) for number in range(TRACKS)]
        operator.patch(
            f"/api/jobs/{job['id']}/tracks", json={"revision": 0, "put": tracks}
        ).raise_for_status()
        paths = f"/api/jobs/{job['id']}/paths"
        eventually(lambda: not operator.get(paths, params={"wait": 20}).json()["pending"])
