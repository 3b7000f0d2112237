"""Who made a submission and what they saw of its neighbours, which decides whose boxes count at a border."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal, NamedTuple

from keytrack.domain.tracks import Id, Value


class Neighbour(Value):
    """What a submission says about the work in the segment before or after it."""

    job: Id
    pairs: tuple[tuple[Id, Id], ...] = ()  # the earlier segment's track id, and the later's
    # Of that job's boxes on the shared frames: a carry-over shows the paired objects, and a correction all.
    saw: Literal["nothing", "pairs", "everything"] = "nothing"
    complete: bool = False  # No other two tracks are one object. An imported file knows that.


_NOTHING_SAID = Neighbour(job="any")


class Authorship(NamedTuple):
    job: str
    author: str | None
    submitted_at: datetime
    neighbours: tuple[Neighbour, ...]
    numbers: Mapping[str, int] = {}  # by track id, as a member's editor showed them

    def about(self, other: "Authorship") -> Neighbour:
        return next((each for each in self.neighbours if each.job == other.job), _NOTHING_SAID)

    def same_person(self, other: "Authorship") -> bool:
        return self.author is not None and self.author == other.author


def stated_pairs(earlier: Authorship, later: Authorship) -> list[tuple[str, str]]:
    """The tracks that either submission says are one object, the newer submission's first."""
    pairs = [earlier.about(later).pairs, later.about(earlier).pairs]
    return [pair for said in (pairs[::-1] if is_later_newer(earlier, later) else pairs) for pair in said]


@dataclass(frozen=True, slots=True)
class Overlap:
    """How two segments' tracks are combined on the frames that they share. Tracks go by video-track id."""

    matched: Mapping[int, int] = field(default_factory=dict)  # from the later track to the earlier
    overruled: Collection[int] = ()  # the later tracks of those pairs for which the newer work counts alone
    corrected: bool = False  # The newer work counts alone for all objects, also those that it lacks.
    later_is_newer: bool = True


def overlap_between(
    earlier: Authorship,
    later: Authorship,
    matched: Iterable[tuple[str, str]],
    earlier_ids: Mapping[str, int],
    later_ids: Mapping[str, int],
) -> Overlap:
    """`matched` are pairs of track ids, and the mappings give each track's video-track id."""
    pairs = list(matched)
    ids = {later_ids[theirs]: earlier_ids[ours] for ours, theirs in pairs}
    later_is_newer = is_later_newer(earlier, later)
    said = later.about(earlier) if later_is_newer else earlier.about(later)
    seen = set(said.pairs if said.saw == "pairs" else ())
    overruled = ids if earlier.same_person(later) else [later_ids[pair[1]] for pair in pairs if pair in seen]
    return Overlap(ids, overruled, said.saw == "everything", later_is_newer)


def is_later_newer(earlier: Authorship, later: Authorship) -> bool:
    """A correction is newer than what it showed, even if two servers' clocks differ."""
    if earlier.about(later).saw == "everything":
        return False
    return later.about(earlier).saw == "everything" or later.submitted_at >= earlier.submitted_at
