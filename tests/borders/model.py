"""What people last saw, and the export that follows from it, in plain loops.

Each object keeps to a lane of its own, so its top edge says which object a box is on.
"""

from dataclasses import dataclass, field

from tests.borders.team import STEP
from tests.support.gateway import FRAMES

LANE_HEIGHT = 100


def lane_of(row):
    return int(row.box[1] // LANE_HEIGHT)


def frames_of(number):
    return range(STEP * number, STEP * number + FRAMES)


@dataclass(eq=False)
class Version:
    """A screen at the moment of submitting, or a file's boxes on one segment."""

    rows: list
    author: object
    time: int
    corrected: list = field(default_factory=list)  # the neighbours' versions, if this is a correction
    carried: dict = field(default_factory=dict)  # from a lane to the `continues` of its track
    names: list = field(default_factory=list)  # what a later track's `continues` would be for each track
    import_id: str | None = None

    def __post_init__(self):
        self.looks = {(row.frame, lane_of(row)): row.look for row in self.rows}
        assert len(self.looks) == len(self.rows)


class Model:
    def __init__(self, segments):
        self.versions = [[] for _ in range(segments)]
        self.excluded = set()

    def latest(self, number):
        return (
            self.versions[number][-1] if 0 <= number < len(self.versions) and self.versions[number] else None
        )

    def exported(self, number):
        return None if number in self.excluded else self.latest(number)

    def known_frames(self):
        return {frame for n in range(len(self.versions)) if self.exported(n) for frame in frames_of(n)}

    def expected(self):
        """By frame and lane: the one look that must be exported, or the two that are blended."""
        found = {}
        for number in range(len(self.versions)):
            for place, look in self.exported(number).looks.items() if self.exported(number) else ():
                if not any(self._is_overruled(number, other, *place) for other in (number - 1, number + 1)):
                    found.setdefault(place, []).append(look)
        return found

    def _is_overruled(self, number, other, frame, lane):
        ours, theirs = self.exported(number), self.exported(other)
        if not theirs or frame not in frames_of(other) or theirs.time < ours.time:
            return False
        earlier, later = (ours, theirs) if number < other else (theirs, ours)
        is_carried = later.carried.get(lane) in earlier.names
        both_have_it = any(place[1] == lane for place in ours.looks.keys() & theirs.looks.keys())
        is_own = theirs.author is ours.author and (both_have_it or is_carried)
        return ours in theirs.corrected or is_own or (is_carried and theirs is later)

    def check(self, rows):
        expected, found = self.expected(), {(row.frame, lane_of(row)): row.look for row in rows}
        assert len(found) == len(rows), "an object has two boxes on one frame"
        assert (sorted(expected.keys() - found.keys()), sorted(found.keys() - expected.keys())) == ([], [])
        for place, (first, *others) in expected.items():
            look, last = found[place], others[0] if others else first
            sides = zip(look[2], first[2], last[2], strict=True)
            assert all(min(a, b) <= side <= max(a, b) for side, a, b in sides), (look, first, last)
            assert all(value in both for value, *both in zip(look[3:], first[3:], last[3:], strict=True)), (
                place
            )
        assert len({(row.id, lane_of(row)) for row in rows}) == len({row.id for row in rows})
