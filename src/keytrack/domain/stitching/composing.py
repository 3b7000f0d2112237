"""What is exported on one segment's frames, as tracks that can be edited. A correction starts from this."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import count
from typing import NamedTuple

from keytrack.domain.editable import TrackAndPath, edited_again, free_id
from keytrack.domain.stitching.authorship import Authorship, Overlap, overlap_between
from keytrack.domain.stitching.blending import SegmentWork, blended_within, pairs_to_combine
from keytrack.domain.stitching.borders import SegmentBorder, SubmittedSegment
from keytrack.domain.stitching.review_links import ReviewDecisions, StoredLink, ends_in
from keytrack.domain.stitching.segments import FrozenTrack

Pairs = list[tuple[str, str]]  # the earlier segment's track id, and the later's


class Work(NamedTuple):
    side: SubmittedSegment
    authorship: Authorship


@dataclass(frozen=True)
class Surroundings:
    """A segment's finished work, and that of the neighbours with which it has a border."""

    before: Work | None
    own: Work
    after: Work | None
    links: Sequence[StoredLink]  # those that end in any of the three, weakest first
    frozen: Mapping[str, Sequence[FrozenTrack]]  # by submission, for the three and for the links


class Composed(NamedTuple):
    tracks: dict[str, TrackAndPath]
    before: Pairs  # between these tracks and the neighbours'
    after: Pairs


class _Neighbour(NamedTuple):
    numbers: dict[str, int]  # for its tracks; one that is combined with ours has that one's number
    overlap: Overlap
    matched: dict[str, str]  # from its track to ours


def compose(around: Surroundings) -> Composed:
    """A track that the shared frames leave as it is stays exactly as it was submitted.

    An object that only a neighbour has on the shared frames becomes a short track.
    """
    own, frames = around.own, around.own.side.segment.frames
    numbers = {piece.track_id: number for number, piece in enumerate(own.side.pieces)}
    fresh = count(len(numbers))
    before = around.before and _neighbour(around, around.before, own, numbers, fresh)
    after = around.after and _neighbour(around, own, around.after, numbers, fresh)

    segments = [_numbered(own, numbers, before.overlap if before else Overlap())]
    if around.before and before:
        segments.insert(0, _numbered(around.before, before.numbers, Overlap()))
    if around.after and after:
        segments.append(_numbered(around.after, after.numbers, after.overlap))
    alone = {track.id: track for track in blended_within([_numbered(own, numbers, Overlap())], frames)}

    names = {number: track_id for track_id, number in numbers.items()}
    theirs = {n: track_id for each in (before, after) if each for track_id, n in each.numbers.items()}
    submitted = {track.id: track for track in around.frozen[own.side.submission]}
    tracks = {}
    for track in blended_within(segments, frames):
        if track.id not in names:
            names[track.id] = free_id(theirs[track.id], names.values())
        name = names[track.id]
        stored = [submitted[name].parsed()] if name in submitted else []
        tracks[name] = (
            stored[0] if track == alone.get(track.id) else edited_again(track, name, frames, stored)
        )

    def partners(neighbour: _Neighbour | None) -> Pairs:
        if not neighbour:
            return []
        borrowed = {id: names[n] for id, n in neighbour.numbers.items() if n >= len(numbers) and n in names}
        return [(id, ours) for id, ours in (neighbour.matched | borrowed).items() if ours in tracks]

    return Composed(tracks, partners(before), [(ours, id) for id, ours in partners(after)])


def _numbered(work: Work, numbers: Mapping[str, int], overlap: Overlap) -> SegmentWork:
    tracks = zip(work.side.pieces, work.side.tracks, strict=True)
    return SegmentWork(
        work.side.known, [replace(track, id=numbers[p.track_id]) for p, track in tracks], overlap
    )


def _neighbour(
    around: Surroundings, earlier: Work, later: Work, ours: Mapping[str, int], fresh: Iterator[int]
) -> _Neighbour:
    border = SegmentBorder.between(earlier.side, later.side)
    assert border is not None
    links = border.match(earlier.authorship, later.authorship)
    matched = [border.track_ids(pair) for pair in links]
    alike = dict(border.track_ids(pair)[::-1] for pair in links if border.same_label(pair))
    combined = pairs_to_combine(alike, _joined_on_shared_frames(around, border))

    is_after = earlier is around.own
    other = later if is_after else earlier
    partner = combined if is_after else {first: second for second, first in combined.items()}
    ids = (piece.track_id for piece in other.side.pieces)
    theirs = {id: ours[partner[id]] if id in partner else next(fresh) for id in ids}
    numbers = (ours, theirs) if is_after else (theirs, ours)
    overlap = overlap_between(earlier.authorship, later.authorship, matched, *numbers)
    return _Neighbour(theirs, overlap, {b: a for a, b in matched} if is_after else dict(matched))


def _joined_on_shared_frames(around: Surroundings, border: SegmentBorder) -> dict[str, str]:
    """Reviewers' joins across this border, from the later track to an earlier one that reaches it."""
    ends = [
        end for side in (border.earlier, border.later) for end in ends_in(side, around.links, around.frozen)
    ]
    tracks = dict(zip(border.earlier.pieces, border.earlier.tracks, strict=True))
    return {
        later.track_id: earlier.track_id
        for later, earlier in ReviewDecisions(ends).joins.items()
        if len(tracks[earlier].path.within(border.frames))
    }
