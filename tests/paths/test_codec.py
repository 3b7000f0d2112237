"""The path formats that stored data is in."""

import struct
from dataclasses import replace

import numpy as np
import pytest

from keytrack.domain.boxes import Boxes
from keytrack.domain.path_codec import differing_frames, path_from_bytes, path_to_bytes
from keytrack.domain.paths import Origin, empty_path

BOX = (1.5, 2, 30, 40)
NUMBERS = struct.pack("<25f", *BOX, 1, *BOX, 0.99, *BOX, 0.25, *BOX, 0, *[np.nan] * 5)
BLOB = b"KTP2" + NUMBERS + bytes([2, 3, 1, 0, 0])


def sample():
    """Placed, detected with full confidence, tracked with little, on a straight line, and absent."""
    path = empty_path(5)
    path.boxes[:4], path.confidence[:4] = BOX, (1, 1, 0.25, 0)
    path.origin[:3] = Origin.PLACED, Origin.DETECTED, Origin.TRACKED
    return path


def test_a_path_is_stored_in_these_bytes_and_keeps_its_origins():
    wide = replace(sample(), origin=sample().origin.astype(np.int64))
    assert path_to_bytes(sample()) == path_to_bytes(wide) == BLOB
    read = path_from_bytes(BLOB)
    assert read.origin.tolist() == sample().origin.tolist()
    assert read.visible.tolist() == [True, True, True, True, False]
    assert path_to_bytes(read) == BLOB


def test_version_1_takes_its_origins_from_the_confidence():
    read = path_from_bytes(b"KTP1" + NUMBERS)
    assert not differing_frames(sample(), read).any()
    assert read.origin.tolist() == [Origin.PLACED, Origin.TRACKED, Origin.TRACKED, Origin.NONE, Origin.NONE]


def test_only_a_placed_box_is_exported_with_a_confidence_of_1():
    assert Boxes.of_path(sample()).confidence.tolist() == pytest.approx([1, 0.99, 0.25, 0])


def test_paths_differ_where_they_would_be_exported_differently():
    other = path_from_bytes(BLOB)
    assert not differing_frames(sample(), other).any()
    other.origin[0], other.boxes[2, 1], other[3:4] = Origin.TRACKED, 3, empty_path(1)
    assert np.flatnonzero(differing_frames(sample(), other)).tolist() == [0, 2, 3]


def test_an_unknown_format_is_refused():
    with pytest.raises(ValueError, match="KTP3"):
        path_from_bytes(b"KTP3" + BLOB[4:])
