"""Applying people's joins and splits, which overrule the stitcher's own matches.

Each end of a link is resolved to one track of the segment's current submission. If several links name the
same end of a track, the newest counts, and the stitcher's match there is ignored. A segment's ends depend on
that segment alone, so segments can be stitched in any order.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple, Protocol

import numpy as np

from keytrack.domain.boxes import Boxes, FileTrack
from keytrack.domain.paths import SAME_SIDE
from keytrack.domain.stitching.borders import Piece, SubmittedSegment, match_ignoring_labels
from keytrack.domain.stitching.segments import FrozenTrack

END_FRAMES = (1, 8, 60)  # tried in turn, since people differ on just when an object comes and goes


class StoredLink(Protocol):
    """A join or split between two submitted tracks. The table `review_links` explains the fields."""

    id: str
    joined: bool
    earlier_segment: int
    earlier_submission_id: str
    earlier_track_id: str
    earlier_video_track: int | None
    later_segment: int
    later_submission_id: str
    later_track_id: str
    later_video_track: int | None


class LinkEnd(NamedTuple):
    """The track that one end of a link holds now. The table `link_ends` explains the fields."""

    link_id: str
    outgoing: bool
    joined: bool
    earlier_segment: int
    later_segment: int
    segment_number: int
    track_id: str
    label: str
    former_track: int | None


def ends_in(
    side: SubmittedSegment, links: Sequence[StoredLink], frozen: Mapping[str, Sequence[FrozenTrack]]
) -> list[LinkEnd]:
    """The ends of `links` that lie in this segment. Of two on one track, the later in `links` counts."""
    number, held = side.segment.number, {}
    for link in links:
        if number == link.earlier_segment:
            outgoing, submission, track_id = True, link.earlier_submission_id, link.earlier_track_id
        elif number == link.later_segment:
            outgoing, submission, track_id = False, link.later_submission_id, link.later_track_id
        else:
            continue
        seen = (
            side
            if submission == side.submission
            else SubmittedSegment.of(side.segment, submission, frozen[submission])
        )
        place = successor(seen, Piece(number, track_id), side, outgoing)
        if place is not None:
            held[outgoing, place] = LinkEnd(
                joined=link.joined,
                earlier_segment=link.earlier_segment,
                later_segment=link.later_segment,
                link_id=link.id,
                outgoing=outgoing,
                segment_number=number,
                track_id=side.pieces[place].track_id,
                label=side.tracks[place].label,
                former_track=link.earlier_video_track if outgoing else link.later_video_track,
            )
    return list(held.values())


def successor(old: SubmittedSegment, piece: Piece, new: SubmittedSegment, outgoing: bool) -> int | None:
    """The index in `new` of the track that has this piece's last boxes, or its first if not `outgoing`.

    It goes by the boxes, because a correction may have split the old track. Failing that, it is the track
    with the same id, if a key frame in common shows that this is no coincidence.
    """
    place = old.pieces.index(piece)
    if old is new:
        return place
    track = old.tracks[place]
    frames = track.path.frames.tolist()
    for length in END_FRAMES if frames else ():
        end_frames = frames[-length:] if outgoing else frames[:length]
        for pair in match_ignoring_labels(old.tracks, new.tracks, range(end_frames[0], end_frames[-1] + 1)):
            if pair.earlier == place:
                return pair.later
    if piece not in new.pieces:
        return None
    same_id = new.pieces.index(piece)
    were, are = ({tuple(row) for row in each.keys.xyxy.tolist()} for each in (track, new.tracks[same_id]))
    return same_id if were & are else None


def successors(old: SubmittedSegment, new: SubmittedSegment, outgoing: bool) -> dict[str, str]:
    """For a job's base and its submission, by track id. A track that kept its id stays itself, unless another
    now has its last boxes, or its first if not `outgoing`.
    """
    became = {}
    for piece, track in zip(old.pieces, old.tracks, strict=True):
        same_id = new.pieces.index(piece) if piece in new.pieces else None
        end = track.path[-1:] if outgoing else track.path[:1]
        holders = [place for place, other in enumerate(new.tracks) if _has_box(other, end)]
        place = holders[0] if holders and same_id not in holders else same_id
        if not holders and (
            same_id is None or not np.isin(end.frames, new.tracks[same_id].path.frames).all()
        ):
            matched = successor(old, piece, new, outgoing)
            place = same_id if matched is None else matched
        if place is not None:
            became[piece.track_id] = new.pieces[place].track_id
    return became


def _has_box(track: FileTrack, box: Boxes) -> bool:
    """Whether the track has this very box. False if `box` is empty."""
    if not len(box):
        return False
    own = track.path.within(range(box.frames[0], box.frames[0] + 1))
    return bool(len(own) and np.abs(own.xyxy - box.xyxy).max() < SAME_SIDE)


def piece_of(end: LinkEnd) -> Piece:
    return Piece(end.segment_number, end.track_id)


class ReviewDecisions:
    """From the ends of links: which tracks are joined, and which the stitcher must leave alone."""

    def __init__(self, ends: Iterable[LinkEnd]) -> None:
        self.joins: dict[Piece, Piece] = {}  # from the later track to the earlier
        self._held: set[tuple[Piece, bool]] = set()
        self._decided: set[tuple[Piece, bool]] = set()
        by_link = defaultdict(list)
        for end in sorted(ends, key=lambda end: end.segment_number):
            by_link[end.link_id].append(end)
        for both in by_link.values():
            first, track_ends = both[0], {(piece_of(end), end.outgoing) for end in both}
            in_force = first.joined and len(both) == 2 and first.label == both[1].label
            if in_force:
                self.joins[piece_of(both[1])] = piece_of(first)
            self._held |= track_ends
            # A join across one border that has come apart is in doubt again.
            if in_force or not first.joined or first.later_segment > first.earlier_segment + 1:
                self._decided |= track_ends

    def allow(self, earlier: Piece, later: Piece) -> bool:
        return (earlier, True) not in self._held and (later, False) not in self._held

    def decided(self, piece: Piece, outgoing: bool) -> bool:
        return (piece, outgoing) in self._decided
