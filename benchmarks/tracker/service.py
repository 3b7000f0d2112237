"""Through a running `keytrack serve`: how soon an edit is answered, and what proxies cost in accuracy."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx
import numpy as np

from benchmarks.report import Report
from benchmarks.tracker.clips import Run, load_clips
from keytrack.domain.matching import iou
from keytrack.domain.tracks import Geometry
from keytrack_tracker.tracking.engine.videos import track_video
from keytrack_tracker.video.reader import open_source
from tests.support.server import Server, running, upload

INTERVAL = 40
PHASES = (0, 10, 20, 30)
EDITS = 15  # a clip


class Job:
    def __init__(self, operator: httpx.Client, segment: dict) -> None:
        view = operator.post(f"/api/segments/{segment['id']}/job").raise_for_status().json()
        self._operator, self._url, self._label = operator, f"/api/jobs/{view['id']}", view["labels"][0]["id"]
        self._revision, self._have = view["revision"], ""
        self._frames = segment["frames"]

    def save(self, geometries: list[Geometry]) -> None:
        put = [{"id": str(n), "label": self._label, **g.model_dump()} for n, g in enumerate(geometries)]
        for track in put:
            track["outside"] = [flip for flip in track["outside"] if flip["frame"] < self._frames]
        self._operator.patch(
            f"{self._url}/tracks", json={"revision": self._revision, "put": put}
        ).raise_for_status()
        self._revision += 1

    def paths(self, until: str = "complete") -> dict[int, np.ndarray]:
        asked = {"wait": 60, "until": until, "have": self._have if until == "change" else ""}
        view = self._operator.get(f"{self._url}/paths", params=asked).raise_for_status().json()
        if until == "complete" and view["pending"]:
            return self.paths()
        self._have = ",".join(view["current"].values())
        return {
            int(p["track"]): np.array([box[:4] if box else [np.nan] * 4 for box in p["boxes"]])
            for p in view["paths"]
        }


@contextmanager
def serving() -> Iterator[Server]:
    with TemporaryDirectory() as folder, running(Path(folder)) as server:
        server.wait_until_ready()
        yield server


def measure_edits(report: Report) -> None:
    """From sending a save to holding the first path, on the first segment of each 720p clip."""
    random = np.random.default_rng(0)
    moved, added, first = [], [], []
    with serving() as server:
        operator = server.operator()
        for video, (run, *_) in load_clips().items():
            if open_source(video).info.width != 1280 or len(run.boxes) < 2 * INTERVAL:
                continue
            segment = upload(operator, video, publish=False)[1][0]
            job, keys = Job(operator, segment), [*range(0, min(len(run.boxes), segment["frames"]), INTERVAL)]
            for count in range(1, len(keys) + 1):
                open_ended = run.geometry(keys[:count]).model_copy(update={"outside": ()})
                (added if count > 1 else first).append(_answer_time(job, open_ended))
            for key in random.choice(keys[1:-1], EDITS):
                run.boxes[key] += random.uniform(-1, 1)
                moved.append(_answer_time(job, run.geometry(keys)))
    report.note("a key frame moves: median to its two gaps", np.median(moved), "ms")
    report.at_most("a key frame moves: p95 to its two gaps", np.percentile(moved, 95), 150, "ms")
    report.note("a key frame is added: median to its gap and 30 frames on", np.median(added), "ms")
    report.note("a segment's first key frame: median to 30 frames on, decoding too", np.median(first), "ms")


def _answer_time(job: Job, geometry: Geometry) -> float:
    began = time.perf_counter()
    job.save([geometry])
    assert job.paths("change")
    spent = time.perf_counter() - began
    job.paths()
    return 1000 * spent


def measure_proxies(report: Report) -> None:
    """Tracking on proxies must be as accurate as on the files, at every placing of the key frames."""
    errors = []
    with serving() as server:
        operator = server.operator()
        for video, runs in load_clips().items():
            [segment] = upload(operator, video, publish=False, segment_seconds=60)[1]
            job = Job(operator, segment)
            keyed = [(run, run.every(INTERVAL, phase)) for phase in PHASES for run in runs]
            job.save([run.geometry(keys, run.first) for run, keys in keyed])
            paths = job.paths()
            served = [paths[n][run.first :][: len(run.boxes)] for n, (run, _) in enumerate(keyed)]
            direct = track_video(open_source(video), [run.wanted(keys) for run, keys in keyed]).tracks
            errors.append(
                (_errors(keyed, served), _errors(keyed, [tracked.path.boxes for tracked in direct]))
            )
    through_proxies, from_files = np.mean(errors, axis=0)
    for phase, above in zip(PHASES, through_proxies - from_files, strict=True):
        report.note(
            f"key frames on {phase}, {phase + INTERVAL}, ...: the service's error less the command's",
            above,
            "points",
        )
        report.at_most("...apart by", abs(above), 0.5, "points")


def _errors(keyed: list[tuple[Run, list[int]]], paths: list[np.ndarray]) -> list[float]:
    """For each phase."""
    overlaps = [np.delete(iou(path, run.boxes), keys) for (run, keys), path in zip(keyed, paths, strict=True)]
    runs = len(keyed) // len(PHASES)
    return [
        100 * np.mean(~(np.concatenate(overlaps[n : n + runs]) >= 0.5)) for n in range(0, len(keyed), runs)
    ]
