"""Formatting columns of numbers as rows of text. NumPy makes one digit of all rows at a time, for speed."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

Column = NDArray[Any] | int | bytes

BATCH_ROWS = 1 << 14
_BATCH_TEMPLATE_BYTES = 1 << 19  # Long rows go in smaller batches.
_PADDING = 0  # pads a value to its column's width, and is taken out at the end


def format_rows(
    template: str,
    columns: Sequence[Column],
    order: NDArray[np.intp] | None = None,
    decimals: int = 2,
) -> Iterator[bytes]:
    """Fill the `{}` of `template` from `columns`, once for each row, and yield the text in batches.

    A column is an (n,) array of numbers or bytes, or one value for all rows. `order` has the indices of the
    rows to write, by default all. Floats get exactly `decimals` decimals.
    """
    first, *others = (part.encode() for part in template.split("{}"))
    fixed, arrays = [first], []
    for column, after in zip(columns, others, strict=True):
        if isinstance(column, np.ndarray):
            arrays.append(column)
            fixed.append(after)
        else:
            fixed[-1] += (column if isinstance(column, bytes) else b"%d" % column) + after
    order = np.arange(len(arrays[0])) if order is None else order
    step = min(BATCH_ROWS, _BATCH_TEMPLATE_BYTES // len(template))
    for start in range(0, len(order), step):
        rows = order[start : start + step]
        blocks = [_characters(array[rows], decimals) for array in arrays]
        line = (
            b"".join(text + bytes(len(block)) for text, block in zip(fixed, blocks, strict=False)) + fixed[-1]
        )
        grid, place = np.tile(np.frombuffer(line, np.uint8), (len(rows), 1)), 0
        for text, block in zip(fixed, blocks, strict=False):
            place += len(text) + len(block)
            grid[:, place - len(block) : place] = block.T
        yield grid.tobytes().translate(None, bytes([_PADDING]))


def _characters(column: NDArray[Any], decimals: int) -> NDArray[np.uint8]:
    """An (n,) column as (width, n) ASCII codes, padded with `_PADDING`."""
    if column.dtype.kind == "S":
        return column.view(np.uint8).reshape(len(column), -1).T
    decimals *= column.dtype.kind == "f"
    whole = (np.rint(column * 10**decimals) if decimals else column).astype(np.int64)
    rest = np.abs(whole)
    most = int(rest.max())
    rest = rest.astype(np.uint32) if most < 2**32 else rest  # twice as fast to divide
    backwards: list[NDArray[Any]] = []
    for place in range(max(len(str(most)), decimals + 1)):
        if decimals and place == decimals:
            backwards.append(np.full(len(column), ord("."), np.uint8))
        higher = rest // 10
        digit = (rest - higher * 10).astype(np.uint8) + ord("0")
        backwards.append(digit if place <= decimals else digit * (rest > 0))
        rest = higher
    if whole.min() < 0:
        backwards.append((whole < 0) * ord("-"))
    return np.array(backwards[::-1], np.uint8)
