"""Memory and time on drawn videos that are very large or very long."""

import re
import subprocess
import sys
import time
from collections.abc import Iterator
from fractions import Fraction
from pathlib import Path
from tempfile import TemporaryDirectory

import av
import cv2
import numpy as np

from benchmarks.report import Report
from benchmarks.tracker.clips import Run
from benchmarks.tracker.service import Job, serving
from keytrack.domain.matching import iou
from keytrack_tracker.tracking.engine.videos import track_video
from keytrack_tracker.video.encoder import write_video
from keytrack_tracker.video.reader import open_source
from tests.support.server import KEYTRACK, upload
from tests.tracking.scenes import boxes_at, texture

LOOP = 300  # frames, after which the drawn motion repeats
# A process of its own, because a child's peak memory starts from its parent's.
PEAK = (
    "import resource as r, subprocess as s, sys; s.check_call(sys.argv[1:]); print(r.getrusage(-1).ru_maxrss)"
)


def measure_4k(report: Report) -> None:
    with TemporaryDirectory() as name:
        folder = Path(name)
        for width in (1280, 3840):
            video, runs = _film(folder / f"{width}.mp4", width, objects=50)
            result = track_video(open_source(video), [run.wanted(run.every(40)) for run in runs])
            report.note(f"CPU an object-frame, {width} pixels wide", 1000 * result.seconds / 50 / LOOP, "ms")
        report.at_most("4K, 50 objects: keytrack track", _command(video, runs, 40)[0], 1000, "MB")
        with serving() as server:
            [segment] = upload(server.operator(), video, publish=False)[1]
            job = Job(server.operator(), segment)
            job.save([run.geometry(run.every(40)) for run in runs])
            job.paths()
            status = Path(f"/proc/{server.processes['api'].popen.pid}/status").read_text()
            peak = int(re.findall(r"VmHWM:\s*(\d+)", status)[0]) / 1000
        report.at_most("4K, 50 objects: keytrack serve", peak, 1000, "MB")


def measure_hour(report: Report) -> None:
    with TemporaryDirectory() as name:
        loop, [run] = _film(Path(name, "loop.mp4"), 1280, objects=1)
        for title, frames, interval in (
            ("100 s", 3000, 40),
            ("an hour", 108_000, 40),
            ("a 3,000-frame gap", 3000, 3000),
        ):
            video = repeated(loop, frames // LOOP)
            megabytes, seconds, error = _command(
                video, [Run(0, np.tile(run.boxes, (frames // LOOP, 1)))], interval
            )
            report.at_most(f"720p, {title}: keytrack track", megabytes, 1000, "MB")
            report.note("...time a frame, with start-up and decoding", 1000 * seconds / frames, "ms")
            report.note("...error", error, "%")


def _film(file: Path, width: int, objects: int) -> tuple[Path, list[Run]]:
    height, side, turn = width * 9 // 16, width // 24, 2 * np.pi * np.arange(LOOP) / LOOP
    runs = []
    for n in range(objects):
        x, y = (
            (n % 10 + 1.5) / 12 + 0.05 * np.sin(2 * turn + n),
            (n // 10 + 1) / 6 + 0.04 * np.sin(5 * turn + n),
        )
        runs.append(Run(0, boxes_at(np.round(x * width), np.round(y * height), side // 2 * 2, side // 2 * 2)))
    background = cv2.resize(texture(0, 640, 360, 12, 90, 150), (width, height))
    looks = [cv2.resize(texture(n + 1, 64, 64, 16), (side // 2 * 2,) * 2) for n in range(objects)]

    def pictures() -> Iterator[np.ndarray]:
        for frame in range(LOOP):
            picture = background.copy()
            for run, look in zip(runs, looks, strict=True):
                left, top, right, bottom = run.boxes[frame].astype(int)
                picture[top:bottom, left:right] = look
            yield picture

    write_video(file, pictures())
    return file, runs


def repeated(loop: Path, times: int, rate: int = 30) -> Path:
    file = loop.with_name("repeated.mp4")
    with av.open(loop) as source, av.open(file, "w") as target:
        stream = target.add_stream_from_template(source.streams.video[0])
        coded = [(bytes(packet), packet.is_keyframe) for packet in source.demux(video=0) if packet.size]
        for frame in range(times * LOOP):
            content, key = coded[frame % LOOP]
            packet = av.Packet(content)
            packet.stream, packet.time_base, packet.is_keyframe = stream, Fraction(1, rate), key
            packet.pts = packet.dts = frame
            packet.duration = 1
            target.mux(packet)
    return file


def _command(video: Path, runs: list[Run], interval: int) -> tuple[float, float, float]:
    """Peak megabytes, seconds, and the percentage of wrong boxes."""
    keys, out = video.with_name("keys.txt"), video.with_name("out.txt")
    rows = [
        (key + 1, number, *run.boxes[key, :2], *(run.boxes[key, 2:] - run.boxes[key, :2]), 1, 1, 1)
        for number, run in enumerate(runs, start=1)
        for key in run.every(interval)
    ]
    np.savetxt(keys, rows, "%d", ",")
    began = time.perf_counter()
    kilobytes = subprocess.check_output(
        [sys.executable, "-c", PEAK, KEYTRACK, "track", video, keys, "-o", out]
    )
    seconds = time.perf_counter() - began
    found = np.loadtxt(out, delimiter=",")
    found = found[np.argsort(found[:, 1], kind="stable"), 2:6]
    overlaps = iou(
        np.hstack([found[:, :2], found[:, :2] + found[:, 2:]]), np.vstack([run.boxes for run in runs])
    )
    return int(kilobytes) / 1000, seconds, 100 * float(np.mean(overlaps < 0.5))
