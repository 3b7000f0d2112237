"""What every reader produces: a row for each box, in any order."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from keytrack.domain.timelines import States
from keytrack.errors import BadInput
from keytrack.formats.common.thinning import Mask

NO_TRACK = -1
ROTATED_NOTE = "turned boxes became the upright boxes around them"


@dataclass(frozen=True)
class Rows:
    """Columns of n rows. A scalar applies to every row."""

    location: Callable[[int], str]  # from a row's index to where it is in the file, such as "line 7"
    ids: ArrayLike
    frames: ArrayLike  # as the format counts them
    boxes: ArrayLike  # (n, 4): left, top, right, bottom in pixels
    labels: Sequence[str]
    occluded: ArrayLike = False
    confidence: ArrayLike = 1
    is_key: ArrayLike = False
    hidden: ArrayLike | None = None  # the object is absent
    interpolated: ArrayLike | None = None  # boxes are interpolated from here to the track's next row
    attributes: Sequence[States] | None = None
    frame_base: int = 0  # the number that the format gives the first frame

    def column(self, values: ArrayLike | None, dtype: type = bool) -> NDArray[Any]:
        """`values` broadcast to shape (n,)."""
        return np.broadcast_to(np.asarray(values, dtype), len(self.labels))

    def select(self, wanted: Mask) -> "Rows":
        """The rows where the (n,) mask is true. They keep their locations in the file."""
        if wanted.all():
            return self
        rows = np.flatnonzero(wanted)
        taken: dict[str, Any] = {k: v[rows] for k, v in vars(self).items() if isinstance(v, np.ndarray)}
        taken |= {k: [v[row] for row in rows.tolist()] for k, v in vars(self).items() if isinstance(v, list)}
        return replace(self, location=lambda row: self.location(int(rows[row])), **taken)

    def require(self, valid: Mask, problem: Callable[[int], str]) -> None:
        """Raise `BadInput` for the first row that is not valid. `problem` describes a row by its index."""
        if not valid.all():
            row = int(valid.argmin())
            raise BadInput(f"{self.location(row)}: {problem(row)}")

    def integers(self, name: str, values: ArrayLike, minimum: int) -> NDArray[np.int64]:
        """A column as int64, once every value is whole, at least `minimum`, and fits in 31 bits."""
        numbers = self.column(values, float)
        valid = (numbers == numbers.round()) & (numbers >= minimum) & (numbers < 2**31 - 1)
        rule = f"it must be a whole number, from {minimum} and not too large"
        self.require(valid, lambda row: f"{name} is {numbers[row]:.12g}; {rule}")
        return numbers.astype(np.int64)


class RowsBuilder(defaultdict[str, list[Any]]):
    """Collects the columns of `Rows` as lists, for readers that find a few boxes at a time."""

    def __init__(self) -> None:
        super().__init__(list, {name: [] for name in ("ids", "frames", "boxes", "labels", "location")})

    def add(self, location: object, **row: object) -> None:
        self["location"].append(location)
        for name, value in row.items():
            self[name].append(value)

    def add_all(self, locations: Sequence[object], **columns: object) -> None:
        """Add a row for each location. A value that is not a list applies to all of them."""
        self["location"] += locations
        for name, column in columns.items():
            self[name] += column if isinstance(column, list) else [column] * len(locations)

    def repeat(self, row: int, **changes: object) -> None:
        """Append a copy of a row, with these columns changed."""
        for name, column in self.items():
            column.append(changes.get(name, column[row]))

    def build(self, describe: Callable[[Any], str], **overrides: Any) -> Rows:
        """`describe` turns a row's location into text for messages. `overrides` replaces fields of `Rows`."""
        boxes = np.fromiter(chain.from_iterable(self["boxes"]), float).reshape(-1, 4)
        columns: dict[str, Any] = {
            **self,
            "boxes": boxes,
            "location": lambda row: describe(self["location"][row]),
        }
        return Rows(**columns | overrides)


def bound_rotated_box(box: Sequence[float], degrees: float, pivot: Sequence[float]) -> tuple[float, ...]:
    """The upright box around a box that is rotated clockwise about `pivot`.

    Both are left, top, right, bottom.
    """
    centre = complex(*pivot)
    points = np.array([complex(x, y) for x in box[::2] for y in box[1::2]])
    points = centre + (points - centre) * np.exp(1j * np.radians(degrees))
    return points.real.min(), points.imag.min(), points.real.max(), points.imag.max()
