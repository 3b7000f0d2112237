"""The gateway and the tracker under load, over loopback. `ARGS=gateway` or `ARGS=tracker` runs one part."""

import sys
import tempfile
from pathlib import Path

from benchmarks.load.gateway import measure_gateway
from benchmarks.load.tracker import measure_tracker
from benchmarks.report import Report

parts, report = sys.argv[1:] or ["gateway", "tracker"], Report("Load")
with tempfile.TemporaryDirectory() as folder:
    if "gateway" in parts:
        measure_gateway(report, Path(folder), "PostgreSQL", [300, 1200, 1600, 2000, 2400])
        measure_gateway(report, Path(folder), "SQLite", [50, 1200, 1600, 2000, 2400])
    if "tracker" in parts:
        measure_tracker(report, Path(folder))
report.finish()
