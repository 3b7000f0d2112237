"""Rewrites the README's animation from the demo's first segment: `python -m tests.editor.animation`."""

import io
import tempfile
from pathlib import Path

from PIL import Image

from keytrack_tracker.demo.scene import Scene
from tests.editor.page import EditorPage
from tests.support.browser import chromium
from tests.support.server import eventually, running

TARGET = Path(__file__).parents[2] / "docs" / "check.webp"
WINDOW = {"width": 1280, "height": 720}
STEP_MILLISECONDS = 1800


def screens(editor):
    while True:
        step = editor.wait_for_question()
        if step in ("question", "sheet", "doubts"):
            editor.expect_paths()
            editor.view.wait_for_function("() => !document.querySelector('.crops [aria-busy=true]')")
        editor.expect_saved()
        yield Image.open(io.BytesIO(editor.page.screenshot()))
        if step == "submit":
            return
        if step == "find" and editor.guide.get_by_role("button", name="Play").count():
            editor.press("Space")
        else:
            editor.press("n" if step == "question" or editor.guide.get_attribute("data-marker") else "Enter")


if __name__ == "__main__":
    scene = Scene()
    with (
        tempfile.TemporaryDirectory() as folder,
        running(Path(folder), command=("demo",)) as server,
        chromium() as browser,
    ):
        operator = server.operator()
        (project,) = operator.get("/api/projects").json()
        (video,) = eventually(lambda: operator.get(f"/api/projects/{project['id']}/videos").json())
        url = f"/api/videos/{video['id']}/segments"
        segment = eventually(lambda: next((s for s in operator.get(url).json() if s["proposed_by"]), None))
        page = browser.new_page(viewport=WINDOW)
        page.add_init_script(f"localStorage['keytrack.operator'] = {server.token!r}")
        editor = EditorPage(page, scene.width, scene.height)
        editor.open(f"{server.url}/work#segment={segment['id']}")
        first, *rest = screens(editor)
    first.save(TARGET, save_all=True, append_images=rest, duration=STEP_MILLISECONDS, quality=70)
