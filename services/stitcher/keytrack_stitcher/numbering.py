"""Video-track ids for a run of segments that changed, with as few others disturbed as can be."""

from collections.abc import Collection, Container, Mapping
from dataclasses import dataclass

from keytrack.domain.stitching.borders import Piece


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
    preferred: Mapping[Piece, int],
    unused: Container[int | None],
) -> Numbering:
    """`former` has the id that each track had, or 0: in the run, and wherever a link may lead out of it.

    `continued` leads from a track to the one before it, which makes chains. Each chain takes the oldest id of
    its members that no other has taken. Of the parts of a broken track the earliest keeps the id, unless it
    lies wholly in the `redone` segments.

    `preferred` has the ids under which a member saw tracks, and those that tracks had before a link or a
    replacement that is now undone. Their chains keep such an id if they have it, and take it if it is among
    the `unused`.
    """
    chains: dict[Piece, int] = {}
    for place, piece in enumerate(sorted(former, key=lambda piece: piece.segment)):
        chains[piece] = chains[continued[piece]] if piece in continued else place
    wanted = {chains[piece]: old for piece, old in preferred.items() if piece in chains}
    claims = [
        (old, wanted.get(chains[p]) != old, p.segment in redone, p.segment, chains[p])
        for p, old in former.items()
        if old
    ]
    free = [(old, chain) for chain, old in wanted.items() if old in unused]

    given: dict[int, int] = {}
    taken = set()
    for old, *_, chain in [*sorted(claims), *free]:
        if chain not in given and old not in taken:
            given[chain] = old
            taken.add(old)
    next_id = max(next_id, max(taken, default=0) + 1)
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
