"""The gateway and the tracker under load, over loopback."""

import argparse
import tempfile
from pathlib import Path

from benchmarks.load.gateway import measure_gateway
from benchmarks.load.tracker import measure_tracker
from benchmarks.report import Report

PARTS = ["gateway", "tracker"]
TARGETS = {"PostgreSQL": 300, "SQLite": 50}  # annotators
MORE = (600, 1200, 1600, 2000, 2400)

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
parser.add_argument("--most", type=int, default=MORE[-1], help="annotators on one gateway")
asked, report = parser.parse_args(), Report("Load")
with tempfile.TemporaryDirectory() as folder:
    for database, target in TARGETS.items() if "gateway" in asked.only else ():
        measure_gateway(report, Path(folder), database, [target, *(n for n in MORE if n <= asked.most)])
    if "tracker" in asked.only:
        measure_tracker(report, Path(folder))
report.finish()
