"""Columns of numbers as text, a digit at a time over whole arrays instead of a row at a time."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

ROWS_AT_ONCE = 1 << 15
_NOTHING = 0  # pads a number to its column's width, and is taken out at the end


def text_rows(template: str, columns: Sequence[NDArray[Any]]) -> Iterator[bytes]:
    """`template` once for each row, its `{}` filled with whole numbers, or floats to two decimals."""
    fixed = [part.encode() for part in template.split("{}")]
    for start in range(0, len(columns[0]), ROWS_AT_ONCE):
        batch = [column[start : start + ROWS_AT_ONCE] for column in columns]
        characters: list[NDArray[Any] | int] = [*fixed[0]]
        for column, after in zip(batch, fixed[1:], strict=True):
            characters += [*_characters(column), *after]
        grid = np.empty((len(characters), len(batch[0])), np.uint8)
        for place, character in enumerate(characters):
            grid[place] = character
        yield grid.T.tobytes().translate(None, bytes([_NOTHING]))


def _characters(column: NDArray[Any]) -> list[NDArray[Any] | int]:
    decimals = 2 if column.dtype.kind == "f" else 0
    whole = (np.rint(column * 100) if decimals else column).astype(np.int64)
    rest = np.abs(whole)
    backwards: list[NDArray[Any] | int] = []
    for place in range(max(len(str(rest.max())), decimals + 1)):
        if decimals and place == decimals:
            backwards.append(ord("."))
        higher = rest // 10
        digit = (rest - higher * 10).astype(np.uint8) + ord("0")
        backwards.append(digit if place <= decimals else digit * (rest > 0))
        rest = higher
    return [(whole < 0) * ord("-"), *reversed(backwards)]
