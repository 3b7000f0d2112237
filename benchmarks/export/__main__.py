"""Stitches and exports 30 hours of simulated work, times datumaro, and has other readers check our files."""

import argparse
import tempfile
from pathlib import Path

from benchmarks.export import large_files, peers, serving
from benchmarks.report import Report

PARTS = ["build", "stitch", "stats", *serving.TARGETS, "convert", "read", "readers", "trainers"]
SEGMENTS_AN_HOUR = 360


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--hours", type=float, default=30)
    parser.add_argument("--videos", type=int, default=30)
    parser.add_argument("--boxes", type=int, default=200_000, help="in the file that is converted")
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--keep", type=Path, help="a folder for the project, to use it again")
    asked = parser.parse_args()
    report = Report("export")
    with tempfile.TemporaryDirectory() as folder:
        formats = [format for format in serving.TARGETS if format in asked.only]
        is_served, project = formats or {"stitch", "stats"} & {*asked.only}, asked.keep or Path(folder)
        if is_served or "build" in asked.only:
            serving.build(project, asked.videos, round(asked.hours * SEGMENTS_AN_HOUR))
        if is_served:
            serving.measure(report, project, formats, "stats" in asked.only)
        if "convert" in asked.only:
            peers.compare_with_datumaro(report, Path(folder), asked.boxes)
        if "readers" in asked.only:
            peers.check_with_other_readers(report, Path(folder, "readers"))
        if "trainers" in asked.only:
            peers.check_with_trainers(report, Path(folder, "trainers"))
        if "read" in asked.only:
            large_files.measure_reading(report, Path(folder))
    report.finish()


main()
