"""Hold out all of the truth but its key frames, track, and count the frames that come out wrong."""

from collections.abc import Callable, Sequence
from statistics import fmean

import numpy as np

from keytrack.domain.boxes import Boxes, FileTrack
from keytrack.domain.matching import iou
from keytrack_tracker.evaluation.clips import Clip
from keytrack_tracker.evaluation.costs import Curve, Point
from keytrack_tracker.tracking.engine.videos import TrackRequest, track_video
from keytrack_tracker.tracking.methods import named
from keytrack_tracker.video.reader import open_source


def check(clips: Sequence[Clip], methods: Sequence[str]) -> None:
    """Refuses now what would otherwise fail after minutes of work."""
    for method in methods:
        named(method)
    for clip in clips:
        open_source(clip.video)


def measure_curve(
    clips: Sequence[Clip],
    method: str,
    intervals: Sequence[int],
    least_iou: float,
    advance: Callable[[], None],
) -> Curve:
    """Clips weigh the same, so that one crowded clip does not decide."""
    curve = []
    for interval in intervals:
        figures = []
        for clip in clips:
            figures.append(_measure(clip, method, interval, least_iou))
            advance()
        curve.append(Point(method, interval, *map(fmean, zip(*figures, strict=True))))
    return curve


def _measure(clip: Clip, method: str, interval: int, least_iou: float) -> tuple[float, float, float]:
    """The keys, error and CPU seconds of a `Point`. Error leaves out the key frames themselves."""
    keys = [np.union1d(np.arange(0, len(run), interval), [len(run) - 1]) for run in clip.runs]
    wanted = [_wanted(run[places]) for run, places in zip(clip.runs, keys, strict=True)]
    result = track_video(open_source(clip.video), wanted, method=method)
    right = np.concatenate(
        [
            np.delete(iou(run.xyxy, tracked.path.boxes) >= least_iou, places)
            for run, places, tracked in zip(clip.runs, keys, result.tracks, strict=True)
        ]
    )
    frames = sum(map(len, clip.runs))
    return sum(map(len, keys)) / frames, float(np.mean(~right)), result.seconds / frames


def _wanted(keys: Boxes) -> TrackRequest:
    track = FileTrack(0, "", keys)
    return TrackRequest(
        track.geometry(track.first_frame), track.first_frame, track.last_frame + 1 - track.first_frame
    )
