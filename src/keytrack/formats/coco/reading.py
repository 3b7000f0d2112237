"""Reading COCO data sets and lists of results. A frame that is not among the images is unannotated."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import chain
from math import nan
from operator import attrgetter
from typing import Any, NamedTuple

import numpy as np
from msgspec import Raw, Struct
from numpy.typing import NDArray

from keytrack.domain.annotations import IGNORED, FileLabel
from keytrack.domain.timelines import States
from keytrack.errors import BadInput
from keytrack.formats.coco.images import Image, Key, Video, frames_of_images, frames_of_results
from keytrack.formats.common.coded import Coded, Coder
from keytrack.formats.common.frame_numbers import OF_ANOTHER_VIDEO
from keytrack.formats.common.input_files import InputFile
from keytrack.formats.common.json_io import decode_json, to_json
from keytrack.formats.common.pixels import are_shares, scale_shares
from keytrack.formats.common.rows import (
    NO_TRACK,
    RESERVED_ATTRIBUTES,
    ROTATED_NOTE,
    Parsed,
    Rows,
    bound_rotated_box,
)

_TRUE = (True, "true")
_BATCH = 50_000  # annotations that are Python objects at one time


class _Placement(Struct, kw_only=True, gc=False):
    """Numbers that some tools put into an annotation, and others into its attributes."""

    track_id: float | None = None
    rotation: float | None = None
    score: float | None = None


class _Annotation(_Placement):
    image_id: Key
    category_id: Key
    bbox: tuple[float, float, float, float]
    instance_id: float | None = None
    conf: float = 1
    iscrowd: bool | float = False
    ignore: bool | float = False
    occluded: bool | float = False
    placed: bool | None = None  # In keytrack's files, whose `keyframe` is always true.
    attributes: Raw = Raw(b"{}")  # Left unparsed, since most boxes repeat another's.


class _Category(Struct):
    id: Key
    name: str


class _File(Struct):
    images: list[Image]
    annotations: list[Raw]
    categories: list[_Category]
    videos: tuple[Video, ...] = ()


class _Attributes(NamedTuple):
    """An annotation's attributes."""

    placement: _Placement
    occluded: bool
    keyframe: bool | None
    outside: bool  # Datumaro keeps the box with which CVAT ends a run, and marks it so.
    states: States


class _Columns(NamedTuple):
    numbers: dict[str, NDArray[np.float64]]  # NaN where a field is absent
    boxes: NDArray[np.float64]
    images: Coded[Key]
    categories: Coded[Key]
    attributes: Coded[bytes]


def read(file: InputFile) -> Parsed:
    is_results = file.start.lstrip().startswith("[")
    content = None if is_results else decode_json(_File, file.text)
    place = "annotations" * (not is_results)
    numbers, boxes, images, categories, texts = _read_columns(
        content.annotations if content else decode_json(list[Raw], file.text), place
    )
    firsts = np.unique(texts.codes, return_index=True)[1].tolist()
    parsed = {
        text: _parse_attributes(text, place, index, "attributes")
        for text, index in zip(texts.values, firsts, strict=True)
    }
    if content:
        is_ours = any(each.keyframe is not None for each in parsed.values()) or not parsed
        frames = frames_of_images(file, content.images, content.videos, is_from_zero=is_ours)
        labels = {category.id: category.name.strip() for category in content.categories}
        _check_ids("image", images, frames.numbers)
        _check_ids("category", categories, labels)
    else:
        frames = frames_of_results(file, images.values)
        labels = {key: str(key) for key in sorted(categories.values, key=lambda key: str(key).zfill(20))}

    def field(name: str, *others: NDArray[np.float64] | float) -> NDArray[np.float64]:
        """From the attributes, else from the annotation, else from the first of `others` that has it."""
        found = texts.column(lambda text: _or_nan(getattr(parsed[text].placement, name)), float)
        for other in (numbers[name], *others):
            found = np.where(np.isnan(found), other, found)
        return found

    header = replace(frames.header, labels=tuple(map(FileLabel, dict.fromkeys(labels.values()))))
    notes = frames.notes
    boxes[:, 2:] += boxes[:, :2]
    if are_shares(boxes):
        notes += scale_shares(boxes, header.video if header.size else file.video())
    degrees = field("rotation", 0)
    for row in np.flatnonzero(degrees).tolist():
        boxes[row] = bound_rotated_box(boxes[row].tolist(), degrees[row])
    is_marked = texts.mask(lambda text: parsed[text].states.get(IGNORED) is True)
    has_states = any(each.states for each in parsed.values())
    rows = Rows(
        f"{place}[{{}}]".format,
        field("track_id", numbers["instance_id"], NO_TRACK),
        images.column(frames.numbers.__getitem__, np.int64),
        boxes,
        categories.map(labels.__getitem__),
        occluded=texts.mask(lambda text: parsed[text].occluded) | (numbers["occluded"] > 0),
        is_key=texts.mask(lambda text: bool(parsed[text].keyframe)) & (numbers["placed"] != 0),
        confidence=field("score", numbers["conf"]),
        ignored=is_marked | (numbers["ignore"] > 0),
        attributes=texts.column(lambda text: parsed[text].states, object) if has_states else None,
        frame_base=frames.base,
    )
    is_wanted = np.not_equal(rows.frames, OF_ANOTHER_VIDEO) & ~texts.mask(lambda text: parsed[text].outside)
    is_crowd = is_wanted & (numbers["iscrowd"] > 0) & ~is_marked
    notes += [ROTATED_NOTE] * bool(degrees[is_wanted].any())
    notes += [f"{is_crowd.sum()} crowd regions were left out"] * bool(is_crowd.any())
    return Parsed(rows.select(is_wanted & ~is_crowd), header, notes)


def _or_nan(number: float | None) -> float:
    return nan if number is None else number


def _read_columns(items: list[Raw], place: str) -> _Columns:
    names = (
        "track_id",
        "instance_id",
        "rotation",
        "score",
        "conf",
        "iscrowd",
        "ignore",
        "occluded",
        "placed",
    )
    numbers, boxes = {name: np.empty(len(items)) for name in names}, np.empty((len(items), 4))
    coders = {name: Coder[Any]() for name in ("image_id", "category_id", "attributes")}
    for rows, batch in _batches(items, place):
        for name, column in numbers.items():
            values = list(map(attrgetter(name), batch))
            column[rows] = _or_nan(values[0]) if values.count(values[0]) == len(values) else values
        boxes[rows] = np.fromiter(chain.from_iterable([box.bbox for box in batch]), float).reshape(-1, 4)
        coders["image_id"].add([box.image_id for box in batch])
        coders["category_id"].add([box.category_id for box in batch])
        coders["attributes"].add([bytes(box.attributes) for box in batch])
    return _Columns(numbers, boxes, *(coder.finish() for coder in coders.values()))


def _batches(items: list[Raw], place: str) -> Iterator[tuple[slice, list[_Annotation]]]:
    for start in range(0, len(items), _BATCH):
        rows = slice(start, start + _BATCH)
        try:
            yield rows, decode_json(list[_Annotation], b"[%b]" % b",".join(items[rows]))
        except BadInput:
            for index, item in enumerate(items[rows], start):  # to name it by its place in the file
                decode_json(_Annotation, bytes(item), place, index)
            raise


def _check_ids(kind: str, used: Coded[Key], known: Mapping[Key, object]) -> None:
    if (unknown := used.mask(lambda key: key not in known)).any():
        index = int(unknown.argmax())
        raise BadInput(f"annotations[{index}]: no {kind} has the id {used.values[used.codes[index]]!r}")


def _parse_attributes(text: bytes, *path: str | int) -> _Attributes:
    given = decode_json(dict[str, Any], text, *path)
    states = {
        name: state if state is None or isinstance(state, bool) else str(state)
        for name, state in given.items()
        if name not in RESERVED_ATTRIBUTES and not (name == "score" and isinstance(state, int | float))
    }
    occluded, outside = (given.get(name) in _TRUE for name in ("occluded", "outside"))
    keyframe = given["keyframe"] in _TRUE if "keyframe" in given else None
    numbers = {name: value for name, value in given.items() if name not in states}
    placement = decode_json(_Placement, to_json(numbers), *path)
    return _Attributes(placement, occluded, keyframe, outside, states)
