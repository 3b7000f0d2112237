"""The CPU time and peak memory of reading large files, each in a process of its own."""

import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np

from benchmarks.report import Report
from keytrack.formats.common.row_formatting import format_rows

OBJECTS, ROWS_AT_ONCE = 20, 120_000
AN_HOUR = 3600 * 30 * OBJECTS  # rows
TRACKS_BYTES, TRACKS_MEGABYTES = 499_000_000, 2000
_READ = """
import sys
from pathlib import Path
from keytrack import formats
from keytrack.domain.annotations import VideoMetadata
from keytrack.formats.detections import read_detections
path = Path(sys.argv[1])
if path.stem == "tracks":
    print(sum(len(track.path) for track in formats.read(path)[0].tracks))
else:
    print(len(read_detections(path, VideoMetadata("clip.mp4", 1920, 1080, 0)).detections))
"""


def _write(path: Path, template: str, rows: int, most_bytes: int = 2**62) -> int:
    """Rows of frame, a box, and a last value, in tracks of 300 frames. Returns how many were written."""
    random, written, is_json = np.random.default_rng(0), 0, path.suffix == ".json"
    with path.open("wb") as out:
        out.write(b"[" * is_json)
        while written < rows:
            n = np.arange(written, written + ROWS_AT_ONCE)
            box = [*random.uniform(0, (1800, 980), (len(n), 2)).T, *random.uniform(20, 99, (2, len(n)))]
            ids = n % OBJECTS + n // (300 * OBJECTS) * OBJECTS + 1
            columns = [ids, *box] if path.stem == "tracks" else [*box, random.uniform(0, 1, len(n))]
            text = b"".join(format_rows(template, [n // OBJECTS + 1, *columns]))
            if out.tell() + len(text) > most_bytes:
                break
            out.write(text[1:] if is_json and not written else text)
            written += len(n)
        out.write(b"]" * is_json)
    return written


def measure_reading(report: Report, folder: Path) -> None:
    files = {
        "500 MB of MOT tracks": ("tracks.txt", "{},{},{},{},{},{},1,1,1\n", 10**9, TRACKS_BYTES),
        "an hour of MOT detections": ("det.txt", "{},-1,{},{},{},{},{},-1,-1,-1\n", AN_HOUR),
        "an hour of COCO results": (
            "det.json",
            ',{"image_id":{},"category_id":1,"bbox":[{},{},{},{}],"score":{}}',
            AN_HOUR,
        ),
    }
    for name, (file, *how) in files.items():
        rows = _write(folder / file, *how)
        with subprocess.Popen([sys.executable, "-c", _READ, folder / file], stdout=subprocess.PIPE) as child:
            assert json.loads(child.stdout.read()) == rows
            used = os.wait4(child.pid, 0)[2]
        report.note(f"read {name}, {rows:,} boxes: CPU", used.ru_utime + used.ru_stime, "s")
        if file == "tracks.txt":
            report.at_most("  peak memory", used.ru_maxrss * 1024 / 1e6, TRACKS_MEGABYTES, "MB")
        else:
            report.note("  peak memory", used.ru_maxrss * 1024 / 1e6, "MB")
        (folder / file).unlink()
