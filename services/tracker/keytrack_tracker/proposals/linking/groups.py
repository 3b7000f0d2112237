"""Arithmetic on rows that are grouped by a whole number, such as their frame or their track."""

from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from keytrack_tracker.tracking.arrays import Doubles, Integers


def runs(groups: Integers) -> list[slice]:
    """The rows of each run of equal numbers."""
    starts = np.flatnonzero(np.diff(groups, prepend=groups[:1] - 1)).tolist()
    return [slice(*ends) for ends in pairwise([*starts, len(groups)])]


def group_means(groups: Integers, values: NDArray[Any]) -> Doubles:
    """The mean of each group's values, for groups that are numbered from 0 with none missing."""
    counts = np.bincount(groups)
    shares = 1 / counts[groups]
    return np.asarray(
        csr_array((shares, (groups, np.arange(len(groups)))), (len(counts), len(groups))) @ values
    )


def chained(count: int, firsts: Integers, seconds: Integers) -> Integers:
    """A group number, from 0, for each of `count` items, where each of `seconds` follows one of `firsts`."""
    heads = np.arange(count)
    heads[seconds] = firsts
    while (heads != heads[heads]).any():
        heads = heads[heads]
    return np.unique(heads, return_inverse=True)[1]


def running_sums(values: Doubles) -> Doubles:
    """The sums of the first 0, 1, 2, ... rows."""
    return np.cumulative_sum(values, axis=0, include_initial=True)
