"""The editor's latencies: opening, stepping, seeking, playing and dragging."""

import gzip
import random
import time

import numpy as np

from benchmarks.editor.busy_segment import FRAMES, TRACKS, BusySegment
from benchmarks.report import Report
from keytrack_web import STATIC
from tests.editor.page import EditorPage

TAP = 0.125  # seconds from one key press to the next: about as fast as a finger taps
LOOK = 0.4  # seconds spent on a frame before the next seek or drag


def _on_frame(frame: int) -> str:
    return f'.stage[data-frame="{frame}"]'


def _expect(editor: EditorPage, *selectors: str) -> None:
    editor.page.evaluate("(selectors) => probe.expect(selectors)", list(selectors))


def _since(editor: EditorPage, event: str) -> list[float]:
    return editor.page.evaluate("(type) => probe.since(type)", event)


def step_times(editor: EditorPage, rng: random.Random) -> list[float]:
    """Runs of 1 to 15 taps in either direction, from random frames."""
    times = []
    while len(times) < 200:
        frame = rng.randrange(40, FRAMES - 40)
        editor.seek(frame)
        for _ in range(2):
            time.sleep(LOOK)
            key, by = rng.choice([("f", 1), ("d", -1)])
            for _ in range(rng.randint(1, 15)):
                due = time.monotonic() + TAP
                frame += by
                _expect(editor, _on_frame(frame))
                editor.page.keyboard.press(key)
                times += _since(editor, "keydown")
                time.sleep(max(0, due - time.monotonic()))
    return times


def seek_times(editor: EditorPage, rng: random.Random) -> list[float]:
    times = []
    editor.seek(0)
    for frame in rng.sample(range(1, FRAMES), 60):
        time.sleep(LOOK)
        _expect(editor, _on_frame(frame))
        editor.page.mouse.click(*editor.on_ruler(frame))
        times += _since(editor, "pointerdown")
    return times


def playback(editor: EditorPage) -> tuple[float, float]:
    """The percentage of frames never shown, and frames a second by the clock."""
    editor.seek(0)
    time.sleep(LOOK)
    editor.page.evaluate("probe.record()")
    editor.page.keyboard.press("Space")
    time.sleep(FRAMES / 30)
    editor.wait_until_still()
    shown = {int(frame): at for frame, at in editor.page.evaluate("[...probe.shown]") if frame != "0"}
    first, last = min(shown), max(shown)
    return 100 * (1 - len(shown) / (FRAMES - 1)), 1000 * (last - first) / (shown[last] - shown[first])


def drag_times(editor: EditorPage, rng: random.Random) -> list[list[float]]:
    """Milliseconds from a drag to the first path, and to the complete one. Four drags an object."""
    times = []
    for number in rng.sample(range(1, TRACKS + 1), 10):
        editor.select(f"Person {number}")
        for _ in range(4):
            editor.seek(rng.randrange(FRAMES))
            time.sleep(LOOK)
            row = f'[data-track="{number}"]'
            _expect(editor, f'{row}:not([data-path="awaited"])', f'{row}[data-path="complete"]')
            editor.move(rng.choice([-9, 9]), rng.uniform(-9, 9))
            times.append(_since(editor, "pointerup"))
    return times


def measure(report: Report, segment: BusySegment) -> None:
    rng = random.Random(0)
    openings = []
    for _ in range(5):
        with segment.editor() as editor:
            openings.append(editor.page.evaluate("probe.firstFrame"))
    report.at_most("first frame, slowest of 5 openings", max(openings), 1000, "ms")
    with segment.editor() as editor:
        report.at_most("step, p95", np.percentile(step_times(editor, rng), 95), 33, "ms")
        report.at_most("seek, p95", np.percentile(seek_times(editor, rng), 95), 150, "ms")
        dropped, rate = np.mean([playback(editor) for _ in range(3)], axis=0)
        report.at_most(f"frames dropped in playback with {TRACKS} boxes", dropped, 2, "%")
        report.note("playback rate", rate, "fps")
        first, complete = np.percentile(drag_times(editor, rng), 95, axis=0)
        report.at_most("drag released to tracked path, p95", first, 300, "ms")
        report.note("drag released to the whole path, p95", complete, "ms")
    bundle = sum(len(gzip.compress(file.read_bytes())) for file in STATIC.glob("work.*"))
    report.at_most("bundle, gzipped", bundle / 1000, 200, "KB")
