"""What the browser holds after ten minutes of use. It reads /proc, so it needs Linux."""

import random
import re
import time
from pathlib import Path

from playwright.sync_api import Browser

from benchmarks.editor.busy_segment import FRAMES, TRACKS, BusySegment
from benchmarks.report import Report
from tests.editor.page import EditorPage


def _megabytes(process: int) -> float:
    """Proportional set size, in which a page of memory that processes share counts once."""
    usage = Path(f"/proc/{process}/smaps_rollup").read_text()
    return int(re.search(r"^Pss: +(\d+)", usage, re.MULTILINE)[1]) * 1024 / 1e6


def sample(browser: Browser) -> tuple[float, float]:
    """Megabytes in the tab's process with the graphics process, and in the whole browser."""
    session = browser.new_browser_cdp_session()
    processes = session.send("SystemInfo.getProcessInfo")["processInfo"]
    session.detach()
    sizes = [(process["type"], _megabytes(process["id"])) for process in processes]
    tab = max(size for kind, size in sizes if kind == "renderer")
    return tab + sum(size for kind, size in sizes if kind == "GPU"), sum(size for _, size in sizes)


def _work_on_an_object(editor: EditorPage, rng: random.Random) -> None:
    editor.select(f"Person {rng.randint(1, TRACKS)}")
    editor.seek(rng.randrange(FRAMES - 100))
    editor.page.keyboard.press("Space")
    time.sleep(1.5)
    editor.press("Space")
    for key in rng.choice("df") * 10:
        editor.press(key)
        time.sleep(0.1)
    editor.move(8, 4)
    editor.press("z")
    time.sleep(2)
    editor.press("0")


def measure(report: Report, segment: BusySegment, browser: Browser, minutes: float) -> None:
    rng = random.Random(0)
    with browser.new_page():
        _, empty = sample(browser)
    with segment.editor() as editor:
        samples = []
        end = time.monotonic() + 60 * minutes
        while time.monotonic() < end:
            _work_on_an_object(editor, rng)
            samples.append(sample(browser))
    tab, whole = samples[-1]
    report.at_most(f"memory of the tab after {minutes:g} minutes of use", tab, 600, "MB")
    report.note(f"the same, highest of {len(samples)} samples", max(samples)[0], "MB")
    report.note("memory of the whole browser", whole, "MB")
    report.note("the same, with only an empty page open", empty, "MB")
