"""Comparing paths."""

import numpy as np

from keytrack.domain.path_codec import encoded_confidence


def rows_of(path):
    """A row a frame, as a path is stored: left, top, right, bottom and confidence."""
    return np.column_stack([path.boxes, encoded_confidence(path)])


def assert_same_path(ours, theirs):
    np.testing.assert_array_equal(rows_of(ours), rows_of(theirs))
