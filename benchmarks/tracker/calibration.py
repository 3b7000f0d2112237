"""Whether suggestions and confidences come true, and how tracking with no key frame ahead fares."""

import numpy as np

from benchmarks.report import Report
from benchmarks.tracker.clips import load_clips
from keytrack.domain.matching import iou
from keytrack_tracker.tracking.engine.videos import TrackRequest, track_video
from keytrack_tracker.video.reader import open_source

AHEAD = 30


def measure(report: Report) -> None:
    changes, boxes, ahead = [], [], []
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

        # As in the editor: the key frames so far, then the box where playback next stops.
        stops = [(run, k) for run in runs for k in range(AHEAD, len(run.boxes), AHEAD)]
        wanted = [
            TrackRequest(
                run.geometry([*range(0, k, AHEAD)][-2:]).model_copy(update={"outside": ()}), run.first, k + 1
            )
            for run, k in stops
        ]
        found = zip(stops, track_video(source, wanted).tracks, strict=True)
        ahead.append(
            np.mean([iou(tracked.path.boxes[[k]], run.boxes[[k]]) >= 0.5 for (run, k), tracked in found])
        )

    _compare(report, "frames changed where {} were expected", np.array(changes), (0, 1, 4, 16, np.inf), 1, "")
    _compare(report, "boxes right at confidence {}", np.vstack(boxes), (0, 0.5, 0.9, 1), 100, "%")
    report.note(f"boxes right {AHEAD} frames after the last key frame", 100 * np.mean(ahead), "%")


def _compare(report: Report, title: str, pairs: np.ndarray, edges: tuple, scale: int, unit: str) -> None:
    bins = np.digitize(pairs[:, 0], edges)
    for chosen in (pairs[bins == number] for number in np.unique(bins)):
        said, happened = scale * chosen.mean(axis=0)
        report.note(f"{title.format(f'{said:.1f}{unit}')} (mean of {len(chosen):,})", happened, unit)
