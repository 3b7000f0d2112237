"""Working out the matches, ids and doubts for a run of changed segments, with no I/O."""

import hashlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from keytrack.domain.faults import Footage
from keytrack.domain.scope import Scope
from keytrack.domain.stitching.authorship import Authorship, is_later_newer, overlap_between
from keytrack.domain.stitching.borders import Piece, SegmentBorder, SubmittedSegment, match_ignoring_labels
from keytrack.domain.stitching.matches import TrackMatch
from keytrack.domain.stitching.review_links import LinkEnd, ReviewDecisions, StoredLink, ends_in, piece_of
from keytrack.domain.stitching.segments import FrozenTrack, SegmentState
from keytrack_stitcher import doubts
from keytrack_stitcher.numbering import Numbering, number

Row = dict[str, Any]
MAX_SKIPPED_IDS = 10_000  # for one submission, so that a made-up number cannot use up the ids


@dataclass(frozen=True)
class Snapshot:
    revision: int
    next_track: int
    before: SegmentState | None
    run: Sequence[SegmentState]
    after: SegmentState | None
    tracks: Mapping[str, Sequence[FrozenTrack]]  # by submission
    authorships: Mapping[str, Authorship]  # by submission
    numbers: Mapping[int, Mapping[str, int]]
    scope: Scope
    footage: Footage
    links: Sequence[StoredLink]  # those that end in the run, oldest first
    # The ends outside the run of links into it or over it, each with its track's video-track id.
    far_ends: Sequence[tuple[LinkEnd, int]]
    # The ends of links that have been undone, and whether the id that each had before its link is free.
    undone: Sequence[tuple[LinkEnd, bool]]
    # The tracks of replaced work that is current again, the id that each had, and whether that id is free.
    returning: Sequence[tuple[Piece, int, bool]]


@dataclass(frozen=True)
class Plan:
    borders: list[Row]
    ends: list[LinkEnd]
    doubts: list[Row]
    numbering: Numbering


def plan(snapshot: Snapshot) -> Plan:
    run = [_side(snapshot, segment, segment.current) for segment in snapshot.run]
    before, after = (s and _side(snapshot, s, s.stitched) for s in (snapshot.before, snapshot.after))
    inside, sides = [side for side in run if side], [before, *run, after]
    ends = [end for side in inside for end in ends_in(side, snapshot.links, snapshot.tracks)]
    decisions = ReviewDecisions([*ends, *(end for end, _ in snapshot.far_ends)])

    continued, borders = dict(decisions.joins), []
    found = [_doubt(each, side, 0) for side in inside for each in doubts.inside(side, snapshot.scope)]
    found += _faults(snapshot, sides)
    for earlier, later in pairwise(sides):
        if not earlier or not later:
            continue
        border = SegmentBorder.between(earlier, later)
        if border is None:
            borders.append(_border(earlier, later, []))
            continue
        made = snapshot.authorships[earlier.submission], snapshot.authorships[later.submission]
        own = border.match(*made)
        kept = [
            pair
            for pair in own
            if border.same_label(pair)
            and decisions.allow(earlier.pieces[pair.earlier], later.pieces[pair.later])
        ]
        continued |= {later.pieces[pair.later]: earlier.pieces[pair.earlier] for pair in kept}
        borders.append(_border(earlier, later, own))
        shared = overlap_between(*made, (), {}, {})
        at_border = doubts.at_border(border, kept, continued, decisions, snapshot.scope, shared)
        found += [_doubt(each, earlier, 0.5) for each in at_border]

    shown = {piece: n for side in inside for piece, n in _shown_numbers(snapshot, side).items()}
    stated = shown | {piece: old for piece, old, _ in snapshot.returning}
    former = {p: old for side in sides if side for p, old in _former_ids(snapshot, side, stated).items()}
    former |= {piece_of(end): old for end, old in snapshot.far_ends}
    numbers = range(snapshot.run[0].number, snapshot.run[-1].number + 1)
    redone = {segment.number for segment in snapshot.run if segment.current != segment.stitched}
    preferred = {piece_of(end): end.former_track for end, _ in snapshot.undone if end.former_track}
    unused = {end.former_track for end, is_unused in snapshot.undone if is_unused}
    preferred |= stated
    unused |= {n for n in shown.values() if 0 <= n - snapshot.next_track < MAX_SKIPPED_IDS}
    unused |= {old for _, old, is_unused in snapshot.returning if is_unused}
    numbering = number(former, continued, numbers, redone, snapshot.next_track, preferred, unused)
    return Plan(borders, ends, found, numbering)


def _faults(snapshot: Snapshot, sides: Sequence[SubmittedSegment | None]) -> Iterator[Row]:
    """The faults inside the run's segments. On shared frames, only those of the newer work count.

    Those are filed under the border, so that they are worked out again when either of its segments changes.
    """
    first, last = snapshot.run[0].number, snapshot.run[-1].number
    frames = {
        state.number: state.frames for state in (snapshot.before, *snapshot.run, snapshot.after) if state
    }
    by_number = {side.segment.number: side for side in sides if side}
    for n, side in by_number.items():
        for finding, span in doubts.faults_in(side, snapshot.footage, snapshot.scope):
            step = next((s for s in (-1, 1) if _holds(frames.get(n + s, range(0)), span)), 0)
            other = by_number.get(n + step) if step else None
            is_overruled = other and _holds(other.known, span) and not _is_newer(snapshot, side, other)
            if first - 0.5 <= n + step / 2 <= last + 0.5 and not is_overruled:
                yield _doubt(finding, side, step / 2)


def _holds(frames: range, span: range) -> bool:
    return span[0] in frames and span[-1] in frames


def _is_newer(snapshot: Snapshot, side: SubmittedSegment, neighbour: SubmittedSegment) -> bool:
    ours, theirs = snapshot.authorships[side.submission], snapshot.authorships[neighbour.submission]
    if side.segment.number > neighbour.segment.number:
        return is_later_newer(theirs, ours)
    return not is_later_newer(ours, theirs)


def _side(snapshot: Snapshot, segment: SegmentState, submission: str | None) -> SubmittedSegment | None:
    return SubmittedSegment.of(segment, submission, snapshot.tracks[submission]) if submission else None


def _shown_numbers(snapshot: Snapshot, side: SubmittedSegment) -> dict[Piece, int]:
    """The numbers under which a member saw the tracks. They count only when the work is first stitched."""
    if side.submission == side.segment.stitched:
        return {}
    numbers = snapshot.authorships[side.submission].numbers
    return {piece: numbers[piece.track_id] for piece in side.pieces if piece.track_id in numbers}


def _former_ids(snapshot: Snapshot, side: SubmittedSegment, stated: Mapping[Piece, int]) -> dict[Piece, int]:
    """A track of new work has its predecessor's id, unless it is `stated` to have the one that it had."""
    numbers, stitched = snapshot.numbers[side.segment.number], side.segment.stitched
    if side.submission == stitched:
        return {piece: numbers[piece.track_id] for piece in side.pieces}
    ids = dict.fromkeys(side.pieces, 0)
    if old := _side(snapshot, side.segment, stitched):
        ids |= {successor: numbers[former.track_id] for successor, former in _predecessors(old, side).items()}
        ids |= {p: stated[p] for p in side.pieces if p in stated and numbers.get(p.track_id) == stated[p]}
    return ids


def _predecessors(old: SubmittedSegment, new: SubmittedSegment) -> dict[Piece, Piece]:
    """From each new track to the old one with its boxes, whatever the label, or else with its id."""
    pairs = match_ignoring_labels(old.tracks, new.tracks, new.segment.frames)
    matched = {new.pieces[pair.later]: old.pieces[pair.earlier] for pair in pairs}
    unclaimed = set(old.pieces) - set(matched.values())
    return {piece: piece for piece in new.pieces if piece in unclaimed} | matched


def _border(earlier: SubmittedSegment, later: SubmittedSegment, links: Sequence[TrackMatch]) -> Row:
    return {
        "later_segment_id": later.segment.id,
        "earlier_submission_id": earlier.submission,
        "later_submission_id": later.submission,
        "links": tuple(
            (earlier.pieces[pair.earlier].track_id, later.pieces[pair.later].track_id, pair.agreement)
            for pair in links
        ),
    }


def _doubt(found: doubts.Finding, side: SubmittedSegment, offset: float) -> Row:
    """A row of `doubts`. `offset` is 0 for a doubt inside the segment, and 0.5 or -0.5 for one at a border.

    Its id holds for as long as the track is as it was there, whatever else in the segment is corrected.
    """
    boxes = found.track.path.within(range(found.frame, found.frame + 2)).xyxy.tobytes()
    # Dismissals are stored under this digest, so the repr of each part must never change.
    subject = (
        side.segment.id,
        offset,
        found.cause,
        found.frame,
        found.piece,
        found.other,
        found.amount,
        boxes,
    )
    return {
        "id": hashlib.sha256(repr(subject).encode()).hexdigest()[:24],
        "filed_under": side.segment.number + offset,
        "cause": found.cause,
        "weight": found.weight,
        "frame": found.frame,
        "segment_number": found.piece.segment,
        "track_id": found.piece.track_id,
        "other_track_id": found.other.track_id if found.other else None,
        "amount": found.amount,
        "attribute": found.attribute,
        "sightings": found.sightings,
    }
