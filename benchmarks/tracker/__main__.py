"""The tracker's accuracy, speed and memory. `make bench NAME=tracker ARGS=speed` runs one part."""

from benchmarks.report import run_parts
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

run_parts("Tracker", PARTS)
