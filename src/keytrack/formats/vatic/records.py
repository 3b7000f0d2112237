"""What VATIC's dumps have in common: whole pixels, records of lost frames, and attributes as words."""

from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from keytrack.domain.annotations import Header
from keytrack.domain.boxes import FileTrack
from keytrack.domain.timelines import States
from keytrack.formats.sheets import slices

SHRUNK_TO = (720, 480)


class Records(NamedTuple):
    frames: NDArray[np.int64]
    corners: NDArray[np.int64]  # a row for each edge
    lost: NDArray[np.bool_]
    occluded: NDArray[np.bool_]
    generated: NDArray[np.bool_]
    attributes: NDArray[Any]


def records(header: Header, track: FileTrack, render: Callable[[list[str]], str]) -> Iterator[Records]:
    """One for every annotated frame from the track's first box to its last. A lost one repeats a box."""
    for sheet, following in slices(track):
        stop = following or int(sheet.frames[-1]) + 1
        frames = np.union1d(sheet.frames, header.annotated(range(sheet.frames[0], stop)))
        rows = sheet.frames.searchsorted(frames, side="right") - 1
        lost = sheet.frames[rows] != frames
        near = np.rint(sheet.near)
        corners = np.vstack([near, np.maximum(np.rint(sheet.far), near + 1)]).astype(np.int64)
        generated = lost | (~sheet.keyed()[rows] & bool(len(track.keys)))
        words = sheet.texts(lambda _, states: render(_words(states)))
        yield Records(frames, corners[:, rows], lost, sheet.occluded[rows] & ~lost, generated, words[rows])


def _words(states: States) -> list[str]:
    """VATIC has only flags, so a choice is written as name=value."""
    return [name if state is True else f"{name}={state}" for name, state in states.items() if state]


@lru_cache(4096)
def states_of(words: tuple[str, ...]) -> States:
    return {name: value or True for name, _, value in (word.strip().partition("=") for word in words) if name}


def at_least_a_pixel(boxes: ArrayLike) -> NDArray[np.float64]:
    """VATIC cut decimals off, which left thin boxes with no width at all."""
    corners = np.array(boxes, np.float64).reshape(-1, 4)
    corners[:, 2:] += corners[:, 2:] == corners[:, :2]
    return corners


def shrunk(size: Sequence[int]) -> tuple[int, int]:
    """The size at which VATIC extracted the frames of a video of this size."""
    (width, height), (most_width, most_height) = size, SHRUNK_TO
    if width > most_width:
        width, height = most_width, max(height * most_width // width, 1)
    if height > most_height:
        width, height = max(width * most_height // height, 1), most_height
    return width, height
