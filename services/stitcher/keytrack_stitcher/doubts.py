"""What a reviewer should look at. A weight, from 0 to 1, ranks it by how likely and how large a fault is."""

from collections.abc import Container, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from keytrack.domain.boxes import FileTrack
from keytrack.domain.scope import Scope
from keytrack.domain.stitching.borders import Piece, SegmentBorder, SubmittedSegment, match_ignoring_labels
from keytrack.domain.stitching.matches import LEAST_AGREEMENT, TrackMatch
from keytrack.domain.stitching.review_links import ReviewDecisions
from keytrack.domain.timelines import state_at
from keytrack.infra.db.tables.stitcher import Cause

SURE_AGREEMENT = 0.6
CLOSE_RIVAL = 0.75  # of the chosen pair's agreement
FAINT_AGREEMENT = 0.05  # enough to ask whether two unjoined tracks are one object
LOW_CONFIDENCE = 0.5
LEAST_FRAMES = 5  # a shorter lapse is not worth a reviewer's time
LONG_LAPSE = 30  # frames


class Finding(NamedTuple):
    cause: Cause
    weight: float
    frame: int
    piece: Piece
    track: FileTrack
    other: Piece | None = None
    amount: float = 0
    attribute: str | None = None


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


def at_border(
    border: SegmentBorder,
    kept: Sequence[TrackMatch],
    continued: Mapping[Piece, Piece],
    decisions: ReviewDecisions,
    scope: Scope,
) -> Iterator[Finding]:
    """`kept` are the stitcher's own links that stand, and `continued` has the reviewers' too."""
    for pair in kept:
        piece, other = border.earlier.pieces[pair.earlier], border.later.pieces[pair.later]
        track, later = border.earlier.tracks[pair.earlier], border.later.tracks[pair.later]
        if (finding := _of_join(pair, track, later, border.frames)) and _counted(track, border.frames, scope):
            cause, weight, attribute = finding
            yield Finding(
                cause, weight, _middle(track, border), piece, track, other, pair.agreement, attribute
            )

    going_on = {continued[piece] for piece in border.later.pieces if piece in continued}
    ours = _unjoined(border.earlier, going_on, border.frames, scope)
    theirs = _unjoined(border.later, continued.keys(), border.frames, scope)
    yield from _of_unjoined(border, ours, theirs, decisions)


def _of_join(
    pair: TrackMatch, earlier: FileTrack, later: FileTrack, frames: range
) -> tuple[Cause, float, str | None] | None:
    if pair.rival > max(LEAST_AGREEMENT, CLOSE_RIVAL * pair.agreement):
        return "rival", 0.9 * min(pair.rival / pair.agreement, 1), None
    if pair.agreement < SURE_AGREEMENT:
        shortfall = (SURE_AGREEMENT - pair.agreement) / (SURE_AGREEMENT - LEAST_AGREEMENT)
        return "weak", 0.35 + 0.45 * min(shortfall, 1), None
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
                yield Finding(cause, 0.95, _middle(track, border), piece, track, other, pair.agreement)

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
