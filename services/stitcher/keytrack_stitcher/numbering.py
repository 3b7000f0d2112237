"""Video-track ids for a run of segments that changed, with as few others disturbed as can be."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

from keytrack_stitcher.sides import Piece


@dataclass(frozen=True)
class Numbering:
    ids: dict[Piece, int]  # for each track of each segment of the run
    before: dict[int, int]  # ids that change in all earlier segments, old to new
    after: dict[int, int]  # and in all later ones
    next_id: int


def number(
    former: Mapping[Piece, int],
    continued: Mapping[Piece, Piece],
    run: range,
    redone: Collection[int],
    next_id: int,
) -> Numbering:
    """`former` has the id that each track had, or 0: in the run, and wherever a link may lead out of it.

    `continued` leads from a track to the one before it, which makes chains. Each chain takes the oldest id of
    its members that no other has taken. Of the parts of a broken track the earliest keeps the id, unless it
    lies wholly in the `redone` segments.
    """
    chains: dict[Piece, int] = {}
    for place, piece in enumerate(sorted(former, key=lambda piece: piece.segment)):
        chains[piece] = chains[continued[piece]] if piece in continued else place
    claims = [(old, p.segment in redone, p.segment, chains[p]) for p, old in former.items() if old]

    given: dict[int, int] = {}
    taken = set()
    for old, _, _, chain in sorted(claims):
        if chain not in given and old not in taken:
            given[chain] = old
            taken.add(old)
    for chain in sorted(set(chains.values()) - given.keys()):
        given[chain] = next_id
        next_id += 1

    ids = {piece: given[chain] for piece, chain in chains.items()}
    changed = [piece for piece, old in former.items() if ids[piece] != old]
    return Numbering(
        {piece: new for piece, new in ids.items() if piece.segment in run},
        {former[piece]: ids[piece] for piece in changed if piece.segment < run.start},
        {former[piece]: ids[piece] for piece in changed if piece.segment >= run.stop},
        next_id,
    )
