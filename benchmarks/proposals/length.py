"""Time and memory on a drawn video with 20 objects in view, which come and go."""

import resource
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np

from benchmarks.report import Report
from benchmarks.tracker.limits import LOOP, PEAK, repeated
from tests.linking.scenes import detect, film, write_detections
from tests.support.server import KEYTRACK
from tests.tracking.scenes import boxes_at

OBJECTS = 20


class Run(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float
    pieces: float  # tracks for each true one


def measure_speed(report: Report) -> None:
    with TemporaryDirectory() as folder:
        loop, truth = _film(Path(folder), (1280, 720))
        run = _propose(loop, truth, (1280, 720), 1, rate=30)
    report.at_most("10 s of 720p with 20 objects, with start-up and decoding", run.seconds, 3, "s")
    report.note("...CPU", run.cpu_seconds, "s")


def measure_hour(report: Report) -> None:
    with TemporaryDirectory() as folder:
        loop, truth = _film(Path(folder), (640, 360))
        short, hour = (_propose(loop, truth, (640, 360), loops, rate=10) for loops in (6, 120))
    report.note("three minutes of 360p at 10 frames a second: peak memory", short.megabytes, "MB")
    report.note("...CPU", short.cpu_seconds, "s")
    report.at_most("an hour: peak memory", hour.megabytes, 1.2 * short.megabytes, "MB")
    report.at_most("...CPU", hour.cpu_seconds, 1.2 * 20 * short.cpu_seconds, "s")
    report.note("...pieces a track", hour.pieces)


def _film(folder: Path, size: tuple[int, int]) -> tuple[Path, np.ndarray]:
    """Each object crosses the picture once in a loop, and then comes in again as a new one."""
    (width, height), turn = size, np.arange(LOOP) / LOOP
    truth = np.array(
        [
            boxes_at(
                width * (((-1) ** n * turn + (0.37 * n + 0.1)) % 1),
                height * ((n + 2) / (OBJECTS + 3) + 0.03 * np.sin(4 * np.pi * turn + n)),
                width / 28,
                height / 10,
            )
            for n in range(OBJECTS)
        ]
    )
    return film(folder / "loop.mp4", truth, size), truth


def _propose(loop: Path, truth: np.ndarray, size: tuple[int, int], loops: int, rate: int) -> Run:
    video, out = repeated(loop, loops, rate), loop.with_name("out.txt")
    found = write_detections(loop.with_name("det.txt"), detect(np.tile(truth, (1, loops, 1)), size, false=2))
    before, began = _cpu_seconds(), time.perf_counter()
    command = KEYTRACK, "propose", video, "--detections", found, "-o", out
    kilobytes = int(subprocess.check_output([sys.executable, "-c", PEAK, *command]))
    seconds, cpu_seconds = time.perf_counter() - began, _cpu_seconds() - before
    tracks = len(np.unique(np.loadtxt(out, delimiter=",", usecols=1)))
    return Run(seconds, cpu_seconds, kilobytes / 1000, tracks / (OBJECTS * (loops + 1)))


def _cpu_seconds() -> float:
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
