"""On scenes in which every object is labelled: whether absences are right, and what clues are worth."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks.report import Report, shared_folder
from benchmarks.tracker.clips import Run
from keytrack.domain.detections import Detections
from keytrack.domain.matching import iou
from keytrack_tracker.tracking.engine.clues import Clues
from keytrack_tracker.tracking.engine.videos import track_video
from keytrack_tracker.video.reader import open_source

SHORTEST = 20  # frames on which an object is clearly seen
BEFORE_EXIT, AFTER_EXIT, SLACK = 40, 20, 5  # frames
AT_EDGE = 0.1  # of a box's width, from the left or right edge
GAP = 40


class Truth(NamedTuple):
    run: Run
    clear: np.ndarray  # False where the object is nearly hidden


def _scenes() -> Iterator[tuple[Path, list[Truth]]]:
    for file in sorted(shared_folder().glob("scenes/*/gt.txt")):
        rows = _read(file)
        rows = rows[np.lexsort(rows.T[:2])]
        runs = np.split(rows, np.flatnonzero((np.diff(rows[:, :2], axis=0) != (1, 0)).any(axis=1)) + 1)
        truths = [Truth(Run(int(run[0, 0]), run[:, 2:6]), run[:, 6] > 0) for run in runs]
        yield file.with_name("video.mp4"), [each for each in truths if each.clear.sum() >= SHORTEST]


def _read(file: Path) -> np.ndarray:
    """MOT text as rows of the frame from 0, the id, the corners and the seventh column."""
    rows = np.loadtxt(file, delimiter=",", usecols=range(7))
    rows[:, 0] -= 1
    rows[:, 4:6] += rows[:, 2:4]
    return rows


def _clear_parts(truth: Truth) -> list[Truth]:
    """The parts that begin on a clear frame, since a person draws what they can see."""
    parts = ((part, truth.clear[part.first - truth.run.first :]) for part in truth.run.parts())
    return [Truth(part, clear[: len(part.boxes)]) for part, clear in parts if clear[0]]


def measure_absences(report: Report) -> None:
    counts: Counter[str] = Counter()
    for video, truths in _scenes():
        source = open_source(video)
        exits = []
        for run, clear in truths:
            (left, _, right, _), room = run.boxes[-1], source.info.frames_hint - run.first - len(run.boxes)
            if room > SLACK and min(left, source.info.width - right) < AT_EDGE * (right - left) + 2:
                start = min(np.flatnonzero(clear), key=lambda at: abs(len(clear) - 1 - BEFORE_EXIT - at))
                exits.append((Run(run.first + int(start), run.boxes[start:]), min(room, AFTER_EXIT)))
        staying = [part for truth in truths for part in _clear_parts(truth)]
        wanted = [run.open_end(beyond) for run, beyond in exits] + [run.open_end() for run, _ in staying]
        tracked = track_video(source, wanted).tracks
        for (run, _), result in zip(exits, tracked, strict=False):
            firsts = [each.first for each in result.absences if each.cause == "left"]
            counts.update(exits=1, found=int(bool(firsts) and abs(firsts[0] - len(run.boxes)) <= SLACK))
        for (run, clear), result in zip(staying, tracked[len(exits) :], strict=True):
            early = [each for each in result.absences if each.first < len(run.boxes) - SLACK]
            hidden = [
                clear[each.first :][: (each.last or len(clear)) + 1 - each.first]
                for each in early
                if each.cause == "hidden"
            ]
            counts.update(staying=1, left=int(any(each.cause == "left" for each in early)))
            counts.update(hidden=len(hidden), covered=sum(not frames.all() for frames in hidden))

    def share(part: str, whole: str) -> float:
        return 100 * counts[part] / max(counts[whole], 1)

    report.at_least(f"of {counts['exits']} exits, found within five frames", share("found", "exits"), 90, "%")
    report.at_most(f"of {counts['staying']} that stay, said to have left", share("left", "staying"), 5, "%")
    report.note(
        f"of {counts['hidden']} said to be hidden, labelled as nearly so", share("covered", "hidden"), "%"
    )


def measure_clues(report: Report) -> None:
    errors = defaultdict(list)
    for video, truths in _scenes():
        rows = _read(video.with_name("det.txt"))
        found = Detections.of((), rows[:, 0], rows[:, 2:6], rows[:, 6])
        everyone = Detections.joined(
            [
                Detections.of((), run.first + np.flatnonzero(clear), run.boxes[clear], 1, ids=number)
                for number, (run, clear) in enumerate(truths)
            ]
        )
        cases = []
        for number, truth in enumerate(truths):
            kinds = {
                "alone": None,
                "with detections": Clues(found),
                "with those of every fifth frame": Clues(found[found.frames % 5 == 0]),
                "with the other objects' true boxes": Clues(others=everyone[everyone.ids != number]),
            }
            for run, clear in _clear_parts(truth)[:1]:
                gap = Run(run.first, run.boxes[: GAP + 1])
                for kind, clues in kinds.items():
                    cases.append((f"from one box, {kind}", run, clear, run.open_end()._replace(clues=clues)))
                    wanted = gap.wanted(gap.every(GAP))._replace(clues=clues)
                    cases.append((f"in a gap of {GAP}, {kind}", gap, clear[: GAP + 1], wanted))
        overlaps = defaultdict(list)
        tracked = track_video(open_source(video), [wanted for *_, wanted in cases]).tracks
        for (name, run, clear, _), result in zip(cases, tracked, strict=True):
            overlaps[name] += iou(result.path.boxes, run.boxes)[clear & ~result.path.placed].tolist()
        for name, values in overlaps.items():
            errors[name].append(np.less.outer(values, (0.5, 0.7)).mean(axis=0))
    for name in sorted(errors):
        loose, strict = 100 * np.mean(errors[name], axis=0)
        report.note(f"wrong {name}", loose, "%")
        report.note("...at IoU 0.7", strict, "%")
