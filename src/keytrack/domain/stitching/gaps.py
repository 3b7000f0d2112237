"""The frames that no finished segment covers."""

from collections.abc import Iterable


def uncovered(whole: range, covered: Iterable[range]) -> list[range]:
    holes, reached = [], whole.start
    for frames in sorted(filter(None, covered), key=lambda frames: frames.start):
        holes.append(range(reached, min(frames.start, whole.stop)))
        reached = max(reached, frames.stop)
    return [hole for hole in (*holes, range(reached, whole.stop)) if hole]
