"""Reading COCO. A frame that is not among its images is unannotated, not empty."""

import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import chain, count
from math import nan
from pathlib import PurePosixPath
from typing import Annotated, Any, NamedTuple

import numpy as np
from msgspec import Meta, Raw, Struct
from numpy.typing import NDArray

from keytrack.domain.annotations import Annotations, FileLabel, Gap, Header, VideoMetadata, safe_stem
from keytrack.domain.timelines import States
from keytrack.errors import BadInput
from keytrack.formats.common.input_files import InputFile, VideoGetter
from keytrack.formats.common.json_io import decode_json
from keytrack.formats.common.rows import NO_TRACK, Rows
from keytrack.formats.common.track_building import build_annotations

_TRUE = (True, "true")
_OF_ANOTHER_VIDEO = -1  # the frame number of a box that belongs to another video
RESERVED_ATTRIBUTES = {
    "occluded",
    "track_id",
    "keyframe",
    "outside",
    "rotation",
}  # not users' own

Key = int | str
_Count = Annotated[int, Meta(ge=0, lt=2**31)]


class _Video(Struct):
    id: Key
    name: str = ""
    file_name: str = ""


class _Image(Struct):
    id: Key
    file_name: str = ""
    width: _Count = 0
    height: _Count = 0
    video_id: Key = ""
    frame_id: _Count | None = None
    frame_index: _Count | None = None


class _WithTrackId(Struct, kw_only=True, gc=False):
    track_id: float = nan


class _Annotation(_WithTrackId):
    image_id: Key
    category_id: Key
    bbox: tuple[float, float, float, float]
    instance_id: float = NO_TRACK
    iscrowd: bool | float = False
    score: float = 1
    attributes: Raw = Raw(b"{}")  # Left unparsed, since most boxes repeat another's.


class _Category(Struct):
    id: Key
    name: str


class _File(Struct):
    images: list[_Image]
    annotations: list[_Annotation]
    categories: list[_Category]
    videos: tuple[_Video, ...] = ()


class _Attributes(NamedTuple):
    """An annotation's attributes."""

    track_id: float
    occluded: bool
    keyframe: bool
    outside: bool  # Datumaro keeps the box with which CVAT ends a run, and marks it so.
    states: States


def read(file: InputFile) -> Annotations:
    content = decode_json(_File, file.text)
    name, images = _pick_video(content, file.video)
    frames, notes = _frame_numbers(images)
    labels = {category.id: category.name.strip() for category in content.categories}
    boxes = content.annotations
    _check_ids("image", image_ids := [box.image_id for box in boxes], {image.id for image in content.images})
    _check_ids("category", category_ids := [box.category_id for box in boxes], set(labels))
    distinct, indices = _distinct_attributes(boxes)
    corners = np.fromiter(chain.from_iterable([box.bbox for box in boxes]), float).reshape(-1, 4)
    corners[:, 2:] += corners[:, :2]
    ids = _fill_missing_ids(
        np.array([each.track_id for each in distinct], float)[indices],
        [box.track_id for box in boxes],
        [box.instance_id for box in boxes],
    )
    rows = Rows(
        "annotations[{}]".format,
        ids,
        np.array([frames.get(image, _OF_ANOTHER_VIDEO) for image in image_ids]),
        corners,
        [labels[category] for category in category_ids],
        occluded=np.array([each.occluded for each in distinct])[indices],
        is_key=np.array([each.keyframe for each in distinct])[indices],
        confidence=np.array([box.score for box in boxes]),
        attributes=np.array([each.states for each in distinct])[indices].tolist(),
    )
    is_ours, is_crowd = np.not_equal(rows.frames, _OF_ANOTHER_VIDEO), rows.column([b.iscrowd for b in boxes])
    if crowds := np.count_nonzero(is_ours & is_crowd):
        notes.append(f"{crowds} crowd regions were left out")
    is_outside = np.array([each.outside for each in distinct], bool)[indices]
    header = _header(
        tuple(map(FileLabel, dict.fromkeys(labels.values()))), name, images, list(frames.values())
    )
    return build_annotations(rows.select(is_ours & ~is_crowd & ~is_outside), header, notes)


def _check_ids(kind: str, used: list[Key], known: set[Key]) -> None:
    if not known.issuperset(used):
        index = next(index for index, key in enumerate(used) if key not in known)
        raise BadInput(f"annotations[{index}]: no {kind} has the id {used[index]!r}")


def _distinct_attributes(boxes: list[_Annotation]) -> tuple[list[_Attributes], NDArray[np.intp]]:
    """The distinct attribute objects, each parsed once, and for each box its index among them."""
    numbers: defaultdict[bytes, int] = defaultdict(count().__next__)
    indices = np.fromiter([numbers[bytes(box.attributes)] for box in boxes], np.intp)
    firsts = np.unique(indices, return_index=True)[1].tolist()
    distinct = zip(numbers, firsts, strict=True)
    return [_parse_attributes(text, "annotations", index, "attributes") for text, index in distinct], indices


def _parse_attributes(text: bytes, *path: str | int) -> _Attributes:
    given = decode_json(dict[str, Any], text, *path)
    states = {
        name: state if state is None or isinstance(state, bool) else str(state)
        for name, state in given.items()
        if name not in RESERVED_ATTRIBUTES
    }
    occluded, keyframe, outside = (given.get(name) in _TRUE for name in ("occluded", "keyframe", "outside"))
    return _Attributes(decode_json(_WithTrackId, text, *path).track_id, occluded, keyframe, outside, states)


def _fill_missing_ids(ids: NDArray[np.float64], *others: list[float]) -> NDArray[np.float64]:
    """Replace each NaN in `ids` by the first of `others` that has a number in that position."""
    for other in others:
        if np.isnan(ids).any():
            ids = np.where(np.isnan(ids), other, ids)
    return ids


def _pick_video(content: _File, video: VideoGetter) -> tuple[str, list[_Image]]:
    """The name and images of the file's only video or, of several, of the one that the user gave."""
    names = {each.id: each.name or each.file_name for each in content.videos}
    ids = list(dict.fromkeys(image.video_id for image in content.images))
    if len(ids) > 1:
        wanted = video()
        matching = [key for key in ids if wanted and safe_stem(names.get(key, "")) == wanted.stem]
        if len(matching) != 1:
            some = ", ".join(names.get(key, str(key)) for key in ids[:3])
            raise BadInput(f"it holds {len(ids)} videos ({some}), and the video's name does not pick one")
        ids = matching
    return names.get(ids[0], "") if ids else "", [image for image in content.images if image.video_id in ids]


def _frame_numbers(images: Sequence[_Image]) -> tuple[dict[Key, int], list[str]]:
    """Frame numbers by image id, and notes.

    An image with no frame_id takes the last number in its file name.
    """
    frames: dict[int, Key] = {}
    for image in images:
        frame = image.frame_index if image.frame_id is None else image.frame_id
        if frame is None:
            numbers = re.findall(r"\d+", PurePosixPath(image.file_name).stem)
            if not numbers or len(numbers[-1].lstrip("0")) > 9:
                raise BadInput(f"image {image.id!r} has no frame_id, and no frame number in its file_name")
            frame = int(numbers[-1].lstrip("0") or 0)
        if frame in frames:
            raise BadInput(f"images {frames[frame]!r} and {image.id!r} are both frame {frame}")
        frames[frame] = image.id
    notes = ["its first image is frame 1, and frames are taken to count from 0"] * (
        min(frames, default=0) == 1
    )
    return {image: frame for frame, image in frames.items()}, notes


def _header(labels: tuple[FileLabel, ...], name: str, images: Sequence[_Image], numbers: list[int]) -> Header:
    """Infer the frame step and the gaps from the frames that have an image."""
    if not images:
        return Header(labels)
    frames = np.sort(numbers)
    every = int(np.gcd.reduce(np.diff(frames))) if len(frames) > 2 else 1
    offset = int(frames[0]) % every
    before = np.append(offset - every, frames[:-1])
    gaps = tuple(
        Gap(max(int(before[at]) + 1, 0), int(frames[at]) - 1, "the file has no image for them")
        for at in np.flatnonzero(frames - before > every)
    )
    video = VideoMetadata(name, images[0].width, images[0].height, int(frames[-1]) + 1)
    return Header(labels, video, gaps, every=every, offset=offset)
