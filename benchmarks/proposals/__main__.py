"""Proposed tracks: accuracy, speed and memory. `make bench NAME=proposals ARGS=linking` runs one part."""

from benchmarks.proposals import detectors, length, linking
from benchmarks.report import run_parts

PARTS = {
    "linking": linking.measure,
    "scores": linking.measure_scores,
    "speed": length.measure_speed,
    "hour": length.measure_hour,
    "learned": detectors.measure_learned,
    "pretrained": detectors.measure_pretrained,
    "detectors": detectors.measure_speed,
}

run_parts("Proposals", PARTS)
