"""A 1080p segment with a hundred tracks on it, and pages that show it."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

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


class BusySegment:
    def __init__(self, server: Server, browser: Browser) -> None:
        self._server, self._browser = server, browser
        operator = server.operator()
        _, [segment] = upload(
            operator,
            shared_folder() / "clips" / CLIP / "video.mp4",
            {"schedule": {"mode": "free"}},
            last_frame=FRAMES - 1,
        )
        self.url = f"{server.url.replace('127.0.0.1', PLAIN_HOST)}/work#segment={segment['id']}"
        job = operator.post(f"/api/segments/{segment['id']}/job").json()
        tracks = [_track(number, job["labels"][0]["id"]) for number in range(TRACKS)]
        operator.patch(
            f"/api/jobs/{job['id']}/tracks", json={"revision": 0, "put": tracks}
        ).raise_for_status()
        paths = f"/api/jobs/{job['id']}/paths"
        eventually(lambda: not operator.get(paths, params={"wait": 20}).json()["pending"])

    @contextmanager
    def editor(self) -> Iterator[EditorPage]:
        """Opens the editor in a new browser profile, so that nothing is cached."""
        with self._browser.new_context(viewport={"width": 1920, "height": 1080}) as context:
            context.add_init_script(f"localStorage['keytrack.operator'] = {self._server.token!r}")
            context.add_init_script(path=Path(__file__).with_name("probe.js"))
            editor = EditorPage(context.new_page(), 1920, 1080).open(self.url)
            editor.expect_paths()
            yield editor
