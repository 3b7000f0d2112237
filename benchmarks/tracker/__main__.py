"""The tracker's accuracy, speed and memory. `make bench NAME=tracker ARGS=speed` runs one part."""

import sys

from benchmarks.report import Report
from benchmarks.tracker import accuracy, calibration, limits, open_ends, scenes, service, speed

PARTS = {
    "accuracy": accuracy.measure,
    "open-ends": open_ends.measure,
    "gone": scenes.measure_absences,
    "clues": scenes.measure_clues,
    "speed": speed.measure,
    "calibration": calibration.measure,
    "edits": service.measure_edits,
    "proxies": service.measure_proxies,
    "4k": limits.measure_4k,
    "hour": limits.measure_hour,
}

if unknown := set(sys.argv[1:]) - set(PARTS):
    sys.exit(f"No part {unknown.pop()}. There are {', '.join(PARTS)}.")
report = Report("Tracker")
for part in sys.argv[1:] or PARTS:
    PARTS[part](report)
report.finish()
