"""Proposed tracks: accuracy, speed and memory. `make bench NAME=proposals ARGS=linking` runs one part."""

import sys

from benchmarks.proposals import length, linking
from benchmarks.report import Report

PARTS = {
    "linking": linking.measure,
    "scores": linking.measure_scores,
    "speed": length.measure_speed,
    "hour": length.measure_hour,
}

if unknown := set(sys.argv[1:]) - set(PARTS):
    sys.exit(f"No part {unknown.pop()}. There are {', '.join(PARTS)}.")
report = Report("Proposals")
for part in sys.argv[1:] or PARTS:
    PARTS[part](report)
report.finish()
