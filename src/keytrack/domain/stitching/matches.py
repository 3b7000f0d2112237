"""Which tracks go on across the border of two segments."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from keytrack.domain.boxes import FileTrack
from keytrack.domain.matching import assign, compare, iou

# Higher, and two people's boxes on one object stay apart; lower, and an object that one of them missed is
# joined to its neighbour.
LEAST_AGREEMENT = 0.3
# Pixels. A hand is as unsteady on a 6-pixel box as on a large one, and there it would ruin the IoU.
SLACK = 2.0
# People differ on when an object comes and goes more than on where it is, so a frame on which only one
# track has a box weighs less than one on which their boxes are apart.
LONE_FRAME_WEIGHT = 0.2


class TrackMatch(NamedTuple):
    earlier: int  # indices into the two lists of tracks
    later: int
    agreement: float  # up to 1
    rival: float  # the best agreement that either has with a third track


def overlap(earlier: range, later: range) -> range:
    return range(max(earlier.start, later.start), min(earlier.stop, later.stop))


def match_tracks(
    earlier: Sequence[FileTrack], later: Sequence[FileTrack], frames: range, least: float = LEAST_AGREEMENT
) -> list[TrackMatch]:
    """Match tracks of the same label by their boxes on `frames`."""
    links = []
    ours, theirs = _present(earlier, frames), _present(later, frames)
    for label in ours.keys() & theirs.keys():
        rows, columns = ours[label], theirs[label]
        pairs = compare(
            [earlier[row].path.within(frames) for row in rows],
            [later[column].path.within(frames) for column in columns],
            partial(iou, slack=SLACK),
        )
        agreement = pairs.credit / np.maximum(pairs.shared + LONE_FRAME_WEIGHT * pairs.lone, 1)
        chosen, others = assign(agreement, least), agreement.copy()
        for pair in chosen:
            others[pair] = 0
        by_row, by_column = others.max(axis=1).tolist(), others.max(axis=0).tolist()
        links += [
            TrackMatch(rows[i], columns[j], float(agreement[i, j]), max(by_row[i], by_column[j]))
            for i, j in chosen
        ]
    return sorted(links)


def _present(tracks: Sequence[FileTrack], frames: range) -> dict[str, list[int]]:
    by_label: dict[str, list[int]] = {}
    for place, track in enumerate(tracks):
        if len(track.path.within(frames)):
            by_label.setdefault(track.label, []).append(place)
    return by_label
