"""Proposed tracks: accuracy, speed and memory. `make bench NAME=proposals ARGS=linking` runs one part."""

import sys

from benchmarks.proposals import detectors, length, linking
from benchmarks.report import Report

PARTS = {
    "linking": linking.measure,
    "scores": linking.measure_scores,
    "speed": length.measure_speed,
    "hour": length.measure_hour,
    "learned": detectors.measure_learned,
    "pretrained": detectors.measure_pretrained,
    "detectors": detectors.measure_speed,
}

if unknown := set(sys.argv[1:]) - set(PARTS):
    sys.exit(f"No part {unknown.pop()}. There are {', '.join(PARTS)}.")
report = Report("Proposals")
for part in sys.argv[1:] or PARTS:
    PARTS[part](report)
report.finish()
