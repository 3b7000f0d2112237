"""What a reviewer should look at. A weight, from 0 to 1, ranks it by how likely and how large a fault is."""

from collections.abc import Container, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from keytrack.domain.boxes import FileTrack
from keytrack.domain.faults import JUMP, Fault, Footage, distance, find_faults
from keytrack.domain.scope import Scope
from keytrack.domain.stitching.authorship import Overlap
from keytrack.domain.stitching.borders import Piece, SegmentBorder, SubmittedSegment, match_ignoring_labels
from keytrack.domain.stitching.matches import LEAST_AGREEMENT, TrackMatch
from keytrack.domain.stitching.review_links import ReviewDecisions
from keytrack.domain.timelines import state_at
from keytrack.infra.db.tables.stitcher import Cause, Sighting, Sightings

SURE_AGREEMENT = 0.6
CLOSE_RIVAL = 0.75  # of the chosen pair's agreement
FAINT_AGREEMENT = 0.05  # enough to ask whether two unjoined tracks are one object
LOW_CONFIDENCE = 0.5
LEAST_FRAMES = 5  # a shorter lapse is not worth a reviewer's time
LONG_LAPSE = 30  # frames
SWAP_SECONDS = 0.4  # A swap is shown this long before and after it, when the two objects are further apart.


class Finding(NamedTuple):
    cause: Cause
    weight: float
    frame: int
    piece: Piece
    track: FileTrack
    other: Piece | None = None
    amount: float = 0
    attribute: str | None = None
    sightings: Sightings = ()


def inside(side: SubmittedSegment, scope: Scope) -> Iterator[Finding]:
    """For each track, the longest stretch on which the tracker rather doubted its box.

    Straight lines and imported boxes have a confidence of exactly 0, which says that nobody measured it.
    """
    for piece, track in zip(side.pieces, side.tracks, strict=True):
        confidence = track.path.confidence
        is_low = (confidence > 0) & (confidence < LOW_CONFIDENCE)
        if np.count_nonzero(is_low) < LEAST_FRAMES:
            continue
        low = track.path[is_low & scope.includes(track.path.xyxy)]
        lapse = max(low.runs(), key=len, default=low)
        if len(lapse) >= LEAST_FRAMES:
            weight = 0.75 * (1 - float(lapse.confidence.mean())) * min(len(lapse) / LONG_LAPSE, 1)
            yield Finding(
                "unsure", weight, int(lapse.frames[len(lapse) // 2]), piece, track, amount=len(lapse)
            )


def faults_in(side: SubmittedSegment, footage: Footage, scope: Scope) -> Iterator[tuple[Finding, range]]:
    """Jumps, swaps, duplicates, breaks and stray tracks, each with the frames that it is about."""
    for fault in find_faults(side.tracks, side.known, footage):
        piece, *others = (side.pieces[place] for place in fault.tracks)
        tracks = [side.tracks[place] for place in fault.tracks]
        sightings = _fault_sightings(fault, tracks, footage.rate)
        if scope.includes(np.array([box for *_, box in sightings], np.float32)).any():
            other = others[0] if others else None
            frame, frames = fault.frames[-1], len(fault.span)
            yield (
                Finding(fault.kind, fault.weight, frame, piece, tracks[-1], other, frames, None, sightings),
                fault.span,
            )


def _fault_sightings(fault: Fault, tracks: Sequence[FileTrack], rate: float) -> Sightings:
    first, last = fault.frames[0], fault.frames[-1]
    if fault.kind == "swap":
        shared = np.intersect1d(tracks[0].path.frames, tracks[1].path.frames)
        around = (_nearest(shared, first - SWAP_SECONDS * rate), _nearest(shared, last + SWAP_SECONDS * rate))
        return tuple(_sighting(tracks[n], shared[row], n == 1) for row in around for n in (0, 1))
    both = _sighting(tracks[0], first), _sighting(tracks[-1], last, len(tracks) == 2)
    return both[:1] if fault.kind == "stray" else both


def _sighting(track: FileTrack, frame: int, is_other: bool = False) -> Sighting:
    """The track's box on this frame, or on the nearest that has one."""
    row = _nearest(track.path.frames, frame)
    return int(track.path.frames[row]), is_other, tuple(track.path.xyxy[row].astype(float).round(2).tolist())


def _nearest(frames: NDArray[np.int64], frame: float) -> int:
    return int(np.abs(frames - frame).argmin())


def at_border(
    border: SegmentBorder,
    kept: Sequence[TrackMatch],
    continued: Mapping[Piece, Piece],
    decisions: ReviewDecisions,
    scope: Scope,
    shared: Overlap,
) -> Iterator[Finding]:
    """`kept` are the stitcher's own links that stand, and `continued` has the reviewers' too."""
    for pair in kept:
        piece, other = border.earlier.pieces[pair.earlier], border.later.pieces[pair.later]
        track, later = border.earlier.tracks[pair.earlier], border.later.tracks[pair.later]
        doubt = _of_join(pair, track, later, border.frames, shared.later_is_newer)
        if doubt and _counted(track, border.frames, scope):
            cause, weight, attribute = doubt
            sightings = _sighting(track, border.frames.start - 1), _sighting(later, border.frames.stop, True)
            yield Finding(
                cause,
                weight,
                _middle(track, border),
                piece,
                track,
                other,
                pair.agreement,
                attribute,
                sightings,
            )

    going_on = {continued[piece] for piece in border.later.pieces if piece in continued}
    ours = _unjoined(border.earlier, going_on, border.frames, scope)
    theirs = _unjoined(border.later, continued.keys(), border.frames, scope)
    for finding in _of_unjoined(border, ours, theirs, decisions):
        # A correction was made in view of both segments, and counts alone on the frames that they share.
        is_older = (finding.piece.segment == border.earlier.segment.number) == shared.later_is_newer
        is_gone = is_older and len(finding.track.path.within(border.frames)) == len(finding.track.path)
        if not (shared.corrected and (is_gone or finding.cause == "one_sided")):
            yield finding


def _of_join(
    pair: TrackMatch, earlier: FileTrack, later: FileTrack, frames: range, later_is_newer: bool
) -> tuple[Cause, float, str | None] | None:
    if pair.rival > max(LEAST_AGREEMENT, CLOSE_RIVAL * pair.agreement):
        return "rival", 0.9 * min(pair.rival / pair.agreement, 1), None
    if pair.agreement < SURE_AGREEMENT:
        shortfall = (SURE_AGREEMENT - pair.agreement) / (SURE_AGREEMENT - LEAST_AGREEMENT)
        return "weak", 0.35 + 0.45 * min(shortfall, 1), None
    # What people said is joined however the boxes differ, so they can jump where the newer work takes over.
    hand_over = frames[:1] if later_is_newer else frames[-1:]
    boxes = [track.path.within(hand_over).xyxy for track in (earlier, later) if pair.agreement == 1]
    if boxes and all(map(len, boxes)) and distance(*boxes)[0] > JUMP:
        return "moved", 0.85, None
    for name in sorted(earlier.attributes.keys() & later.attributes.keys()):
        # Only a difference on every frame: people differ on just when a state changes.
        ours, theirs = earlier.attributes[name], later.attributes[name]
        states = ((state_at(ours, frame), state_at(theirs, frame)) for frame in frames)
        if all(None not in both and both[0] != both[1] for both in states):
            return "attribute", 0.4, name
    return None


def _of_unjoined(
    border: SegmentBorder, ours: SubmittedSegment, theirs: SubmittedSegment, decisions: ReviewDecisions
) -> Iterator[Finding]:
    paired = set()
    for pair in match_ignoring_labels(ours.tracks, theirs.tracks, border.frames, FAINT_AGREEMENT):
        piece, other, track = ours.pieces[pair.earlier], theirs.pieces[pair.later], ours.tracks[pair.earlier]
        alike = track.label == theirs.tracks[pair.later].label
        if alike or pair.agreement > LEAST_AGREEMENT:
            paired |= {piece, other}
            if not (decisions.decided(piece, True) and decisions.decided(other, False)):
                cause: Cause = "unjoined" if alike else "labels"
                frame = _middle(track, border)
                sightings = _sighting(track, frame), _sighting(theirs.tracks[pair.later], frame, True)
                yield Finding(cause, 0.95, frame, piece, track, other, pair.agreement, None, sightings)

    for side, outgoing in ((ours, True), (theirs, False)):
        for piece, track in zip(side.pieces, side.tracks, strict=True):
            if piece in paired or decisions.decided(piece, outgoing):
                continue
            shown = track.path.within(border.frames).frames
            if outgoing and shown[-1] == border.frames[-1]:
                yield Finding("ends", 0.85, side.segment.frames[-1], piece, track)
            elif not outgoing and shown[0] == border.frames[0]:
                yield Finding("begins", 0.85, side.segment.frames[0], piece, track)
            elif len(shown) >= LEAST_FRAMES:
                yield Finding("one_sided", 0.2, _middle(track, border), piece, track, amount=len(shown))


def _unjoined(
    side: SubmittedSegment, joined: Container[Piece], frames: range, scope: Scope
) -> SubmittedSegment:
    places = [
        place
        for place, piece in enumerate(side.pieces)
        if piece not in joined and _counted(side.tracks[place], frames, scope)
    ]
    return replace(side, pieces=[side.pieces[p] for p in places], tracks=[side.tracks[p] for p in places])


def _counted(track: FileTrack, frames: range, scope: Scope) -> bool:
    boxes = track.path.within(frames).xyxy
    return bool(len(boxes) and scope.includes(boxes).any())


def _middle(track: FileTrack, border: SegmentBorder) -> int:
    shown = track.path.within(border.frames).frames
    return min(int(shown[len(shown) // 2]), border.earlier.segment.frames[-1])
