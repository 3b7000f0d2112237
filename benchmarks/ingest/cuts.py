"""False and missed cuts on real clips, each of which is one shot."""

from itertools import permutations
from pathlib import Path

import numpy as np

from benchmarks.report import Report
from keytrack_tracker.video.reader import open_source
from keytrack_tracker.video.shots import LOOK_BACK, mark_cuts, thumbnail


def _cuts(thumbnails) -> list[int]:
    return [frame for frame, is_cut in mark_cuts(enumerate(thumbnails)) if is_cut]


def measure_cuts(report: Report, clips: list[Path]) -> None:
    shots = [[thumbnail(picture.planes()) for picture in open_source(clip).frames()] for clip in clips]
    report.at_most(f"false cuts in {len(shots)} clips", sum(len(_cuts(shot)) for shot in shots), 0)
    report.at_most("false cuts, played 6 times as fast", sum(len(_cuts(shot[::6])) for shot in shots), 0)

    side, pairs = 2 * LOOK_BACK, list(permutations(shots, 2))
    wrong = sum(_cuts(first[-side:] + second[:side]) != [side] for first, second in pairs)
    report.at_most(f"not cut exactly, of {len(pairs)} joins of two whole clips", wrong, 0)

    random = np.random.default_rng(1)

    def excerpt(shot):
        start = random.integers(len(shot) - side)
        return shot[start : start + side]

    wrong = sum(_cuts(excerpt(first) + excerpt(second)) != [side] for first, second in pairs)
    report.note(f"not cut exactly, of {len(pairs)} joins at random frames", wrong)
    found = sum(_cuts(shot[-side:] + shot[:side]) == [side] for shot in shots)
    report.note(f"jumps from a clip's end to its start that count as cuts, of {len(shots)}", found)
