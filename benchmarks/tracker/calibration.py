"""Whether suggestions and confidences come true."""

import numpy as np

from benchmarks.report import Report
from benchmarks.tracker.clips import load_clips
from keytrack.domain.matching import iou
from keytrack_tracker.tracking.engine.videos import track_video
from keytrack_tracker.video.reader import open_source

BANDS = (0.5, 0.9)  # of confidence
CHANGE_BANDS = (1, 4, 16)  # frames


def measure(report: Report) -> None:
    changes, boxes = [], []
    for video, runs in load_clips().items():
        source = open_source(video)
        for interval in (60, 150):
            keys = [run.every(interval) for run in runs]
            before = track_video(source, [run.wanted(k) for run, k in zip(runs, keys, strict=True)]).tracks
            more = [k + [s.frame for s in old.suggestions] for k, old in zip(keys, before, strict=True)]
            after = track_video(source, [run.wanted(k) for run, k in zip(runs, more, strict=True)]).tracks
            for run, frames, old, new in zip(runs, keys, before, after, strict=True):
                changed = iou(old.path.boxes, new.path.boxes) < 0.5
                for suggestion in old.suggestions:
                    gap = np.searchsorted(frames, suggestion.frame)
                    changes.append((suggestion.expected_change, changed[frames[gap - 1] : frames[gap]].sum()))
                rows = np.column_stack([old.path.confidence, iou(old.path.boxes, run.boxes) >= 0.5])
                boxes.append(np.delete(rows, frames, axis=0))

    for said, happened, count in bands(*np.transpose(changes), CHANGE_BANDS):
        report.note(f"frames changed where {said:.1f} were expected (mean of {count:,})", happened)
    compare_confidence(report, "in gaps", *np.vstack(boxes).T)


def compare_confidence(report: Report, where: str, confidence: np.ndarray, right: np.ndarray) -> None:
    found = bands(confidence, right, BANDS)
    for said, happened, count in found:
        report.note(f"{where}, right of {count:,} boxes at a confidence of {said:.0%}", 100 * happened, "%")
    report.at_most("...the worst band is off by", max(100 * abs(a - b) for a, b, _ in found), 7, "points")


def bands(said: np.ndarray, happened: np.ndarray, edges: tuple) -> list[tuple[float, float, int]]:
    """The means of both, and their number, in each band of `said`."""
    band = np.digitize(said, edges)
    masks = (band == number for number in np.unique(band))
    return [(said[mask].mean(), happened[mask].mean(), int(mask.sum())) for mask in masks]
