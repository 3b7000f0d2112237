"""The editor in Chromium, against `keytrack serve` on the same machine. See docs/editor.md."""

import argparse
import tempfile
from pathlib import Path

from benchmarks.editor import memory, schedules, speed
from benchmarks.editor.crowd import Crowd
from benchmarks.report import Report
from keytrack.schedule import Schedule
from tests.support.browser import chromium
from tests.support.server import running

PARTS = ["speed", "memory", "schedules"]

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
parser.add_argument("--minutes", type=float, default=10, help="of use before memory is read")
parser.add_argument(
    "--schedules", nargs="+", type=Schedule.model_validate_json, default=schedules.SCHEDULES, help="as JSON"
)
parser.add_argument("--clips", nargs="+", default=schedules.CLIPS, help="for the simulated annotator")
arguments = parser.parse_args()

report = Report("Editor")
with tempfile.TemporaryDirectory() as folder, running(Path(folder)) as server:
    server.wait_until_ready()
    if "speed" in arguments.only:
        with chromium() as browser:
            speed.measure(report, Crowd(server, browser))
    if "memory" in arguments.only:
        with chromium() as browser:
            memory.measure(report, Crowd(server, browser), browser, arguments.minutes)
    if "schedules" in arguments.only:
        with chromium() as browser:
            schedules.measure(report, server, browser, arguments.schedules, arguments.clips)
report.finish()
