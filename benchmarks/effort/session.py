"""One scene, labelled as one job in one flow, and then exported and scored."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from playwright.sync_api import Browser

from benchmarks.effort.annotator import Annotator
from benchmarks.effort.checking import Checking
from benchmarks.effort.following import Following
from benchmarks.effort.scenes import Scene
from tests.editor.page import EditorPage
from tests.support.server import PATIENCE, Server, import_file, upload

WINDOW = {"width": 1920, "height": 1080}
# A playing video stays on its frame until the annotator moves it, so the machine's load changes no answer.
HOLD_PLAYBACK = """
    localStorage["keytrack.speed"] = "0";
    HTMLMediaElement.prototype.play = async () => void (document.body.dataset.playing = "");
    HTMLMediaElement.prototype.pause = () => delete document.body.dataset.playing;
"""


def _page_processes(browser: Browser) -> list[int]:
    session = browser.new_browser_cdp_session()
    processes = session.send("SystemInfo.getProcessInfo")["processInfo"]
    session.detach()
    return [process["id"] for process in processes if process["type"] in ("renderer", "GPU")]


class Flow(NamedTuple):
    mode: str  # of the schedule
    proposal: tuple[str, Path] | None = None  # what to import a file as, and the file


def finish_segment(
    server: Server, browser: Browser, token: str, segment: dict, scene: Scene, seed: int
) -> tuple[Annotator, dict[str, NDArray[np.float64]]]:
    """A member labels and submits a segment, which begins where `scene` does. The boxes are as shown."""
    member = server.client(token)
    job = member.post(f"/api/segments/{segment['id']}/job").raise_for_status().json()
    with browser.new_context(viewport=WINDOW) as context:
        context.add_init_script(f"localStorage['keytrack.operator'] = {token!r}")
        context.add_init_script(HOLD_PLAYBACK)
        editor = EditorPage(context.new_page(), job["width"], job["height"])
        editor.page.set_default_timeout(1000 * PATIENCE)
        editor.open(f"{server.url}/work#segment={segment['id']}")
        annotator = Annotator(
            editor,
            scene,
            job,
            lambda: member.get(f"/api/jobs/{job['id']}/paths").json()["paths"],
            [*(each.popen.pid for each in server.processes.values()), *_page_processes(browser)],
            seed,
        )
        if job["schedule"]["mode"] == "check":
            Checking(annotator, member.get(f"/api/jobs/{job['id']}/detections").json()["rows"]).run()
        else:
            Following(annotator, job["schedule"]["interval"]).run()
        shown = annotator.shown_boxes()
        annotator.press("Control+Enter")
        editor.expect_step("accepted")
    return annotator, shown


def label(server: Server, browser: Browser, scene: Scene, flow: Flow, folder: Path, seed: int) -> dict:
    """Returns the export's HOTA, and for each kind of action its seconds and count for 1,000 true boxes."""
    operator = server.operator()
    name = (scene.folder / "label.txt").read_text().strip()
    project = {"schedule": {"mode": flow.mode}, "labels": [{"name": name}]}
    video, [segment] = upload(
        operator, scene.folder / "video.mp4", project, segment_seconds=60, first_frame=scene.first_frame
    )
    if flow.proposal:
        use, file = flow.proposal
        import_file(operator, video, file.name, file.read_bytes(), use)
    annotator, _ = finish_segment(server, browser, server.token, segment, scene, seed)
    reply = operator.post(f"/api/videos/{video['id']}/exports", json={"format": "mot"})
    url, export = reply.raise_for_status().headers["location"], folder / "export.txt"
    operator.get(url, params={"wait": 60})
    export.write_bytes(operator.get(f"{url}/file").raise_for_status().content)
    thousands = sum(one.required.sum() for one in annotator.objects) / 1000
    return {
        "HOTA": round(scene.hota(export), 2),
        "seconds": {what: round(seconds / thousands, 1) for what, seconds in annotator.seconds.items()},
        "counts": {what: round(count / thousands, 1) for what, count in annotator.counts.items()},
    }
