"""The editor in Chromium, against `keytrack serve` on the same machine. See docs/benchmarks.md."""

import argparse
import tempfile
from functools import cache, partial
from pathlib import Path

from benchmarks.editor import memory, sheets, speed
from benchmarks.editor.busy_segment import BusySegment
from benchmarks.report import Report
from tests.support.browser import chromium
from tests.support.server import running

PARTS = ["speed", "sheets", "memory"]

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
parser.add_argument("--minutes", type=float, default=10, help="of use before memory is read")
arguments = parser.parse_args()

report = Report("Editor")
with tempfile.TemporaryDirectory() as folder, running(Path(folder)) as server, chromium() as browser:
    server.wait_until_ready()
    segment = cache(partial(BusySegment, server, browser))
    if "speed" in arguments.only:
        speed.measure(report, segment())
    if "sheets" in arguments.only:
        sheets.measure(report, server, browser)
    if "memory" in arguments.only:
        memory.measure(report, segment(), browser, arguments.minutes)
report.finish()
