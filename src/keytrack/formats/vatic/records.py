"""What VATIC's dumps have in common: whole pixels, records of lost frames, and attributes as plain words."""

from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from keytrack.domain.annotations import Header
from keytrack.domain.boxes import FileTrack
from keytrack.domain.timelines import States
from keytrack.formats.common.box_columns import track_batches


class Records(NamedTuple):
    """n of VATIC's records as columns. `generated` marks a box that is no key frame."""

    frames: NDArray[np.int64]
    corners: NDArray[np.int64]  # (4, n): left, top, right, bottom
    lost: NDArray[np.bool_]
    occluded: NDArray[np.bool_]
    generated: NDArray[np.bool_]
    attributes: NDArray[Any]


def iter_records(header: Header, track: FileTrack, render: Callable[[list[str]], str]) -> Iterator[Records]:
    """A record for every annotated frame from the track's first box to its last, in batches.

    On a frame with no box, the record is lost and repeats the previous box. `render` formats a box's
    attribute words.
    """
    for batch, next_frame in track_batches(track):
        stop = next_frame or int(batch.frames[-1]) + 1
        frames = np.union1d(batch.frames, header.annotated_frames(range(batch.frames[0], stop)))
        rows = batch.frames.searchsorted(frames, side="right") - 1
        lost = batch.frames[rows] != frames
        near = np.rint(batch.top_left)
        corners = np.vstack([near, np.maximum(np.rint(batch.bottom_right), near + 1)]).astype(np.int64)
        generated = lost | (~batch.is_key_frame()[rows] & bool(len(track.keys)))
        words = batch.attribute_texts(lambda _, states: render(_format_attributes(states)))
        yield Records(frames, corners[:, rows], lost, batch.occluded[rows] & ~lost, generated, words[rows])


def _format_attributes(states: States) -> list[str]:
    """VATIC has only flags, so a choice is written as name=value."""
    return [name if state is True else f"{name}={state}" for name, state in states.items() if state]


@lru_cache(4096)
def parse_attributes(words: tuple[str, ...]) -> States:
    """States from attribute words: `name` is a flag that is set, and `name=value` a choice."""
    return {name: value or True for name, _, value in (word.strip().partition("=") for word in words) if name}


def widen_empty_boxes(boxes: ArrayLike) -> NDArray[np.float64]:
    """(n, 4) boxes, with each side of 0 made 1 pixel. VATIC truncated decimals, which left such boxes."""
    corners = np.array(boxes, np.float64).reshape(-1, 4)
    corners[:, 2:] += corners[:, 2:] == corners[:, :2]
    return corners
