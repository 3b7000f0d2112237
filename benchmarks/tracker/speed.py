"""CPU an object-frame with a key frame every 40, on one thread, beside OpenCV's trackers and decoding."""

import json
import subprocess
import time
from collections import Counter
from pathlib import Path

from benchmarks.environments import peer_python
from benchmarks.report import Report
from benchmarks.tracker.clips import Run, load_clips
from keytrack_tracker.tracking.engine.videos import track_video
from keytrack_tracker.video.reader import open_source

INTERVAL = 40


def measure(report: Report) -> None:
    python = peer_python("tracker-peers", "opencv-contrib-python-headless")
    seconds: Counter[str] = Counter()
    frames = 0
    for video, runs in load_clips().items():
        frames += sum(len(run.boxes) for run in runs)
        wanted = [run.wanted(run.every(INTERVAL)) for run in runs]
        seconds["keytrack"] += track_video(open_source(video, threads=1), wanted, threads=1).seconds
        began = time.process_time()
        for picture in open_source(video, threads=1).frames():
            picture.planes()
        seconds["bare decoding"] += time.process_time() - began
        # The peers are slow, so each track's middle gap stands for all of its frames.
        asked = json.dumps([str(video), [_middle_gap(run) for run in runs]])
        answer = subprocess.check_output(
            [python, Path(__file__).with_name("peers.py")], input=asked, text=True
        )
        for name, times in json.loads(answer).items():
            seconds[name] += sum(each * len(run.boxes) for each, run in zip(times, runs, strict=True))
    for name, spent in seconds.items():
        report.note(f"CPU an object-frame: {name}", 1000 * spent / frames, "ms")
    report.at_least("as fast as CSRT", seconds["CSRT"] / seconds["keytrack"], 40, "times")


def _middle_gap(run: Run) -> tuple[int, int, list[float]]:
    keys = run.every(INTERVAL)
    start, end = keys[len(keys) // 2 - 1 :][:2]
    return run.first + start, end - start, run.boxes[start].tolist()
