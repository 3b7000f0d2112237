"""Turns what a method says of each frame into absences that are worth a person's look."""

import numpy as np
from numpy.typing import NDArray

from keytrack.domain.paths import Absence
from keytrack_tracker.tracking.methods.base import Presence

_LEAST_HIDDEN = 10  # frames. A box glides across fewer, and nobody is asked.


def absences_in(presence: NDArray[np.uint8], span: range) -> list[Absence]:
    """Those within one visible span, given a `Presence` for each frame of the track."""
    part = presence[span.start : span.stop]
    # It left when most of it went, but not if some of it stayed in view all along.
    runs = np.cumsum(part < Presence.LEAVING)
    left = np.isin(runs, runs[part == Presence.LEFT]) & (part == Presence.LEAVING)
    part = np.where(left, Presence.LEFT, part)
    starts = [0, *(np.flatnonzero(part[1:] != part[:-1]) + 1).tolist()]
    return [
        Absence(
            first=span[start],
            last=None if stop == len(span) else span[stop - 1],
            cause="left" if part[start] == Presence.LEFT else "hidden",
        )
        for start, stop in zip(starts, [*starts[1:], len(span)], strict=True)
        if part[start] == Presence.LEFT or (part[start] == Presence.HIDDEN and stop - start >= _LEAST_HIDDEN)
    ]


def mark(presence: NDArray[np.uint8], absence: Absence, frames: range) -> None:
    """Writes the part of an absence that lies within `frames`."""
    stop = frames.stop if absence.last is None else min(absence.last + 1, frames.stop)
    presence[max(absence.first, frames.start) : stop] = (
        Presence.LEFT if absence.cause == "left" else Presence.HIDDEN
    )
