"""The check flow's latencies, on a 1080p segment with thirty proposed tracks."""

import random
import time
from collections.abc import Callable
from functools import partial

import numpy as np
from playwright.sync_api import Browser

from benchmarks.editor.busy_segment import CLIP, FRAMES, open_editor, upload_clip
from benchmarks.editor.memory import sample
from benchmarks.report import Report, shared_folder
from tests.editor.page import EditorPage
from tests.support.server import Server, import_file

TRACKS = 30
LOOK = 1.6  # seconds before each input: the modelled price of a key, with no time to read the crops
# Every crop has its picture, and no box waits for the tracker.
SETTLED = '.sheet[aria-busy="false"]:not(:has([aria-busy="true"]))'


def _proposal() -> bytes:
    """The clip's true tracks in MOT text, repeated at half the size until there are `TRACKS`."""
    rows = np.loadtxt(shared_folder() / "clips" / CLIP / "gt.txt", delimiter=",", usecols=range(6))
    rows = rows[rows[:, 0] <= FRAMES]
    tracks = [rows[rows[:, 1] == number] for number in np.unique(rows[:, 1])]
    lines = []
    for number in range(TRACKS):
        copy, index = divmod(number, len(tracks))
        for frame, _, left, top, width, height in tracks[index]:
            shrunk = 0.5**copy
            lines.append(
                f"{frame:.0f},{number + 1},{left},{top},{width * shrunk},{height * shrunk},1,-1,-1,-1\n"
            )
    return "".join(lines).encode()


def _time_to(editor: EditorPage, selector: str, event: str, act: Callable[[], object]) -> float:
    editor.page.evaluate("(selector) => probe.expect([selector])", selector)
    act()
    return editor.page.evaluate("(type) => probe.since(type)", event)[0]


def measure(report: Report, server: Server, browser: Browser) -> None:
    rng, operator = random.Random(0), server.operator()
    video, segment = upload_clip(operator, "check")
    import_file(operator, video, "tracks.txt", _proposal(), "start")
    sheets, edits = [], []
    with open_editor(server, browser, segment) as editor:
        while True:
            time.sleep(LOOK)
            tile = rng.choice(editor.view.locator(".tile.tracked").all())
            frame, box = (
                int(tile.get_attribute("data-frame")),
                np.array(tile.get_attribute("data-box").split(","), float),
            )
            moved = box + 0.1 * np.tile(box[2:] - box[:2], 2) * rng.choice([-1, 1])
            mended = f'{SETTLED}:has(.tile.key[data-frame="{frame}"])'
            edits.append(_time_to(editor, mended, "pointerup", partial(editor.draw_on_crop, frame, moved)))
            time.sleep(LOOK)
            if not editor.guide.get_by_text("more to check").count():
                break
            other = f'{SETTLED}:not(:has([data-of="{editor.selected_id}"]))'
            shown = f"{other}, .asking:not(:has([aria-busy='true']))"
            sheets.append(_time_to(editor, shown, "keydown", partial(editor.page.keyboard.press, "Enter")))
            while editor.step == "question":
                editor.press("n")
        report.note("memory of the tab after the last sheet", sample(browser)[0], "MB")
    report.at_most(f"a sheet with all its crops, p95 of {len(sheets)}", np.percentile(sheets, 95), 300, "ms")
    report.at_most(
        f"a box drawn on it to its new crops, p95 of {len(edits)}", np.percentile(edits, 95), 500, "ms"
    )
    report.note("the same, median", np.median(edits), "ms")
