"""What every reader produces: a row for each box, in any order."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from keytrack.domain.annotations import Header
from keytrack.domain.timelines import States
from keytrack.domain.tracks import MAX_COORDINATE
from keytrack.errors import BadInput
from keytrack.formats.common.coded import Coded
from keytrack.formats.common.thinning import Mask

NO_TRACK = -1
ROTATED_NOTE = "turned boxes became the upright boxes around them"
RESERVED_ATTRIBUTES = {"occluded", "track_id", "keyframe", "outside", "rotation"}  # CVAT's, not users' own


@dataclass(frozen=True)
class Rows:
    """Columns of n rows. A scalar applies to every row."""

    location: Callable[[int], str]  # from a row's index to where it is in the file, such as "line 7"
    ids: ArrayLike
    frames: ArrayLike  # as the format counts them
    boxes: ArrayLike  # (n, 4): left, top, right, bottom in pixels
    labels: Coded[str]
    occluded: ArrayLike = False
    confidence: ArrayLike = 1  # on any scale
    ignored: ArrayLike = False  # by scoring and training
    is_key: ArrayLike = False
    hidden: ArrayLike | None = None  # the object is absent
    interpolated: ArrayLike | None = None  # boxes are interpolated from here to the track's next row
    attributes: Sequence[States] | NDArray[Any] | None = None
    frame_base: int = 0  # the number that the format gives the first frame

    def column(self, values: ArrayLike | None, dtype: type = bool) -> NDArray[Any]:
        """`values` broadcast to shape (n,)."""
        return np.broadcast_to(np.asarray(values, dtype), len(self.labels))

    def select(self, wanted: Mask) -> "Rows":
        """The rows where the (n,) mask is true. They keep their locations in the file."""
        if wanted.all():
            return self
        rows = np.flatnonzero(wanted)
        taken: dict[str, Any] = {
            k: v[rows] for k, v in vars(self).items() if isinstance(v, np.ndarray) and v.ndim
        }
        taken["labels"], location = self.labels[rows], self.location
        taken |= {k: [v[row] for row in rows.tolist()] for k, v in vars(self).items() if isinstance(v, list)}
        return replace(self, location=lambda row: location(int(rows[row])), **taken)

    def require(self, valid: Mask, problem: Callable[[int], str]) -> None:
        """Raise `BadInput` for the first row that is not valid. `problem` describes a row by its index."""
        if not valid.all():
            row = int(valid.argmin())
            raise BadInput(f"{self.location(row)}: {problem(row)}")

    def frames_from_zero(self) -> NDArray[np.int64]:
        frames = self._integers("frame", self.frames, self.frame_base)
        frames -= self.frame_base
        return frames

    def track_ids(self) -> NDArray[np.int64]:
        return self._integers("id", self.ids, NO_TRACK)

    def label_names(self) -> Coded[str]:
        labels = self.labels.map(str.strip)
        self.require(labels.mask(bool), lambda _: "its label is empty")
        return labels

    def corners_in_range(self) -> NDArray[Any]:
        """The (n, 4) boxes, once each is within range. Hidden ones are brought into it."""
        corners = np.asarray(self.boxes).reshape(-1, 4)
        if corners.min(initial=0) >= -MAX_COORDINATE and corners.max(initial=0) <= MAX_COORDINATE:
            return corners
        is_near = (abs(corners) <= MAX_COORDINATE).all(axis=1) | self.column(self.hidden)
        self.require(is_near, lambda _: f"a box must lie within {MAX_COORDINATE:,.0f} pixels")
        return np.asarray(np.nan_to_num(corners).clip(-MAX_COORDINATE, MAX_COORDINATE))

    def require_area(self, xyxy: NDArray[np.float32]) -> None:
        """Refuse a box with no area, unless it is hidden."""

        def describe(row: int) -> str:
            sides = xyxy[row, 2:] - xyxy[row, :2]
            side = int(sides[0] > 0)
            return f"{('width', 'height')[side]} is {sides[side]:g}; it must be more than 0"

        has_area = (xyxy[:, 2] > xyxy[:, 0]) & (xyxy[:, 3] > xyxy[:, 1])
        self.require(has_area | self.column(self.hidden), describe)

    def _integers(self, name: str, values: ArrayLike, minimum: int) -> NDArray[np.int64]:
        """A column as int64, once every value is whole, at least `minimum`, and fits in 31 bits."""
        numbers = self.column(values, float)
        valid = (numbers == numbers.round()) & (numbers >= minimum) & (numbers < 2**31 - 1)
        rule = f"it must be a whole number, from {minimum} and not too large"
        self.require(valid, lambda row: f"{name} is {numbers[row]:.12g}; {rule}")
        return numbers.astype(np.int64)


class Parsed(NamedTuple):
    """A file whose rows may be read as tracks or as detections."""

    rows: Rows
    header: Header
    notes: Sequence[str] = ()
    has_classes: bool = True  # Otherwise its one label is made up.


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
            "labels": Coded.of(self["labels"]),
            "location": lambda row: describe(self["location"][row]),
        }
        return Rows(**columns | overrides)


def bound_rotated_box(box: Sequence[float], degrees: float, pivot: Sequence[float] = ()) -> tuple[float, ...]:
    """The upright box around a box that is rotated clockwise about `pivot`, by default its centre.

    Both are left, top, right, bottom.
    """
    centre = complex(*pivot) if pivot else complex(box[0] + box[2], box[1] + box[3]) / 2
    points = np.array([complex(x, y) for x in box[::2] for y in box[1::2]])
    points = centre + (points - centre) * np.exp(1j * np.radians(degrees))
    return points.real.min(), points.imag.min(), points.real.max(), points.imag.max()
