"""Video-track ids for a run of segments that changed, with as few others disturbed as can be."""

from collections.abc import Sequence
from dataclasses import dataclass

from keytrack.stitching.links import Link

# When a track is split, who keeps its id: the part before the run, else the part after, else one inside.
_BEFORE, _AFTER, _INSIDE = range(3)


@dataclass(frozen=True)
class Numbering:
    ids: list[list[int]]  # for each track of each segment of the run
    before: dict[int, int]  # ids that change in all earlier segments, old to new
    after: dict[int, int]  # and in all later ones
    next_id: int


def number(
    former: Sequence[Sequence[int | None]], borders: Sequence[Sequence[Link]], next_id: int
) -> Numbering:
    """`former` has the id that each track had, if any: in the segment before, the run, and the one after.

    Links make chains of tracks. Each chain takes the oldest id of its members that no other has taken.
    """
    chains: list[list[int]] = []
    claims = []
    count = 0
    for place, ids in enumerate(former):
        continued = {link.later: chains[-1][link.earlier] for link in borders[place - 1]} if place else {}
        rank = _BEFORE if place == 0 else _AFTER if place == len(former) - 1 else _INSIDE
        chains.append([continued.get(track, count + track) for track in range(len(ids))])
        claims += [(old, rank, chain) for old, chain in zip(ids, chains[-1], strict=True) if old is not None]
        count += len(ids)

    given: dict[int, int] = {}
    taken = set()
    for old, _, chain in sorted(claims):
        if chain not in given and old not in taken:
            given[chain] = old
            taken.add(old)
    for chain in sorted({chain for segment in chains for chain in segment} - given.keys()):
        given[chain] = next_id
        next_id += 1

    def changes(place: int) -> dict[int, int]:
        pairs = zip(former[place], chains[place], strict=True)
        return {old: given[chain] for old, chain in pairs if old is not None and old != given[chain]}

    ids_inside = [[given[chain] for chain in segment] for segment in chains[1:-1]]
    return Numbering(ids_inside, changes(0), changes(-1), next_id)
