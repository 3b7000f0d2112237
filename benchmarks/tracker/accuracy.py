"""The scorer's figures, at a fixed rate and by suggestion, without a process and a decode for each call."""

import runpy
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks.report import Report, shared_folder
from benchmarks.tracker.clips import Run, load_clips
from keytrack.domain.matching import iou
from keytrack.domain.paths import Suggestion
from keytrack_tracker.paths.edit import Caches, EditedTrack, EditTracker, SegmentVideo
from keytrack_tracker.tracking.methods import DEFAULT
from keytrack_tracker.video.reader import open_source

Keys = list[list[int]]  # for each run


class Clip:
    """Stands in for a proxy, with the file's own pictures. Finished gaps are remembered."""

    def __init__(self, video: Path, runs: list[Run]) -> None:
        source = open_source(video)
        self.info, self._pictures, self.runs, self._memory = (
            source.info,
            [*source.frames()],
            runs,
            Caches(400),
        )

    def __len__(self) -> int:
        return len(self._pictures)

    def frames(self, start: int, *_: object) -> Iterator:
        return iter(self._pictures[start:])

    def track(self, keys: Keys) -> list:
        tracks = [
            EditedTrack(run.geometry(k, run.first), False, ()) for run, k in zip(self.runs, keys, strict=True)
        ]
        edit = EditTracker(
            self._memory, SegmentVideo("", self, (self.info.width, self.info.height)), tracks, DEFAULT
        )
        return edit.first(bool) + edit.rest(bool)

    def score(self, keys: Keys) -> tuple[float, float, float]:
        """Key frames in 1,000, and the share of other frames under an IoU of 0.5 and of 0.7."""
        overlaps = np.concatenate(
            [
                np.delete(iou(answer.path.boxes[run.first :][: len(run.boxes)], run.boxes), drawn)
                for run, drawn, answer in zip(self.runs, keys, self.track(keys), strict=True)
            ]
        )
        share = sum(map(len, keys)) / sum(len(run.boxes) for run in self.runs)
        return 1000 * share, np.mean(overlaps < 0.5), np.mean(overlaps < 0.7)

    def ask(self, keys: Keys, tolerance: float) -> bool:
        """Adds the key frames that are asked for. Whether there were any."""
        before = sum(map(len, keys))
        for run, drawn, answer in zip(self.runs, keys, self.track(keys), strict=True):
            drawn += [
                each.frame - run.first
                for each in answer.advice
                if isinstance(each, Suggestion) and each.expected_change >= tolerance
            ]
        return sum(map(len, keys)) > before


def measure(report: Report) -> None:
    scorer = runpy.run_path(str(shared_folder() / "score.py"))
    fixed, asked = defaultdict(list), defaultdict(list)
    for video, runs in load_clips().items():
        clip = Clip(video, runs)
        for interval in scorer["INTERVALS"]:
            fixed[interval].append(clip.score([run.every(interval) for run in runs]))
        keys = [[0, len(run.boxes) - 1] for run in runs]
        for tolerance in scorer["TOLERANCES"]:
            while clip.ask(keys, tolerance):
                pass
            asked[tolerance].append(clip.score(keys))

    def needed(scores: dict, figure: str, limit: float) -> float:
        names = "keys", "error", "error@0.7"
        curve = [dict(zip(names, np.mean(scores[step], axis=0), strict=True)) for step in sorted(scores)]
        # A curve that is never good enough gives ">" and its most keys, which must not pass.
        answer = scorer["keys_needed"](curve, figure, limit)
        return np.inf if answer.startswith(">") else float(answer.lstrip("<"))

    for interval, scores in fixed.items():
        keys, error, strict = np.mean(scores, axis=0)
        report.note(f"T = {interval} ({keys:.0f} keys): error", 100 * error, "%")
        report.note("...at IoU 0.7", 100 * strict, "%")
    report.at_most("error at T = 80", 100 * np.mean(fixed[80], axis=0)[1], 8, "%")
    report.at_most("keys for 5% error, at a fixed rate", needed(fixed, "error", 0.05), 25.9)
    report.at_most("...for 20% at IoU 0.7", needed(fixed, "error@0.7", 0.2), 28)
    report.at_most("...for 10% at IoU 0.7", needed(fixed, "error@0.7", 0.1), 55)
    report.at_most("keys for 5% error, by suggestion", needed(asked, "error", 0.05), 17)
    report.note("...for 20% at IoU 0.7", needed(asked, "error@0.7", 0.2))
    worst = max(
        tracked[1] - scorer["score_clip"](video.parent, scorer["linear"], interval)["error"]
        for interval in (10, 40)
        for video, tracked in zip(load_clips(), fixed[interval], strict=True)
    )
    report.at_most("the worst clip against straight lines, at T = 10 and 40", 100 * worst, 2, "points")
