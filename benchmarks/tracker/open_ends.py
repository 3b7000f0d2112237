"""Tracking from one box: every 80th true box begins a track, which is scored on the next 80 frames."""

import numpy as np

from benchmarks.report import Report
from benchmarks.tracker.calibration import compare_confidence
from benchmarks.tracker.clips import load_clips
from keytrack.domain.matching import iou
from keytrack_tracker.tracking.engine.videos import track_video
from keytrack_tracker.video.reader import open_source

CROWDS = ("adl-rundle-6", "pets09-s2l1")


def measure(report: Report) -> None:
    overlaps, confidence, seconds = {}, [], 0.0
    for video, runs in load_clips().items():
        parts = [part for run in runs for part in run.parts()]
        result = track_video(open_source(video), [part.open_end() for part in parts])
        paths = [tracked.path for tracked in result.tracks]
        # A box that has left the picture overlaps nothing, so it is as wrong as the one that is not written.
        overlaps[video.parent.name] = np.concatenate(
            [iou(path.boxes, part.boxes)[1:] for path, part in zip(paths, parts, strict=True)]
        )
        confidence += [path.confidence[1:] for path in paths]
        seconds += result.seconds

    wrong = {name: 100 * np.mean(each < 0.5) for name, each in overlaps.items()}
    report.at_most("wrong in the 80 frames after one box", np.mean([*wrong.values()]), 10, "%")
    for name in CROWDS:
        report.at_most(f"...on {name}", wrong[name], 20, "%")
    for name in sorted(wrong.keys() - CROWDS, key=wrong.get)[-4:]:
        report.note(f"...on {name}", wrong[name], "%")
    right = np.concatenate([*overlaps.values()]) >= 0.5
    compare_confidence(report, "in open ends", np.concatenate(confidence), right)
    report.note("CPU an object-frame in open ends", 1000 * seconds / len(right), "ms")
