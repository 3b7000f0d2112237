"""Reading COCO. A frame that is not among its images is unannotated, not empty."""

import re
from collections.abc import Sequence
from itertools import chain
from pathlib import PurePosixPath
from typing import Any, NotRequired

import numpy as np
from typing_extensions import TypedDict

from keytrack.errors import BadInput
from keytrack.formats.assembling import assembled
from keytrack.formats.documents import Whole, checked
from keytrack.formats.model import Annotations, FileLabel, Gap, Header, VideoFacts, safe_stem
from keytrack.formats.opening import Opened
from keytrack.formats.rows import NO_TRACK, Rows
from keytrack.formats.timelines import States
from keytrack.tracks import Frame

_TRUE = (True, "true")
RESERVED = {"occluded", "track_id", "keyframe", "outside", "rotation"}  # among an annotation's attributes

Key = int | str


class _Video(TypedDict):
    id: Key
    name: NotRequired[str]
    file_name: NotRequired[str]


class _Image(TypedDict):
    id: Key
    file_name: NotRequired[str]
    width: NotRequired[Frame]
    height: NotRequired[Frame]
    video_id: NotRequired[Key]
    frame_id: NotRequired[Frame]
    frame_index: NotRequired[Frame]


class _Annotation(TypedDict):
    image_id: Key
    category_id: Key
    bbox: tuple[float, float, float, float]
    track_id: NotRequired[Whole]
    instance_id: NotRequired[Whole]
    iscrowd: NotRequired[bool]
    score: NotRequired[float]
    attributes: NotRequired[dict[str, Any]]


class _Category(TypedDict):
    id: Key
    name: str


class _File(TypedDict):
    videos: NotRequired[list[_Video]]
    images: list[_Image]
    annotations: list[_Annotation]
    categories: list[_Category]


def read(file: Opened) -> Annotations:
    content = checked(_File, file.json)
    name, images = _one_video(content, file.video)
    frames, notes = _frames(images)
    labels = {category["id"]: category["name"].strip() for category in content["categories"]}
    listed = content["annotations"]
    _check_ids("image", [box["image_id"] for box in listed], {image["id"] for image in content["images"]})
    _check_ids("category", [box["category_id"] for box in listed], set(labels))
    places = [place for place, box in enumerate(listed) if box["image_id"] in frames]
    if crowds := sum(listed[place].get("iscrowd", False) for place in places):
        notes.append(f"{crowds} crowd regions were left out")
    # Datumaro keeps the box with which CVAT ends a run, and marks it as outside.
    places = [
        place
        for place in places
        if not (box := listed[place]).get("iscrowd") and box.get("attributes", {}).get("outside") not in _TRUE
    ]
    header = _header(
        tuple(map(FileLabel, dict.fromkeys(labels.values()))), name, images, list(frames.values())
    )
    return assembled(_rows(listed, places, frames, labels), header, notes)


def _check_ids(kind: str, used: list[Key], known: set[Key]) -> None:
    if not known.issuperset(used):
        place = next(place for place, key in enumerate(used) if key not in known)
        raise BadInput(f"annotations[{place}]: no {kind} has the id {used[place]!r}")


def _rows(
    listed: list[_Annotation], places: list[int], frames: dict[Key, int], labels: dict[Key, str]
) -> Rows:
    boxes = [listed[place] for place in places]
    said = [box.get("attributes") or {} for box in boxes]
    ids = [
        own["track_id"] if "track_id" in own else box.get("track_id", box.get("instance_id", NO_TRACK))
        for box, own in zip(boxes, said, strict=True)
    ]
    corners = np.fromiter(chain.from_iterable(box["bbox"] for box in boxes), float).reshape(-1, 4)
    corners[:, 2:] += corners[:, :2]
    return Rows(
        lambda row: f"annotations[{places[row]}]",
        [
            id if isinstance(id, int) else checked(float, id, "annotations", place, "track_id")
            for place, id in zip(places, ids, strict=True)
        ],
        [frames[box["image_id"]] for box in boxes],
        corners,
        [labels[box["category_id"]] for box in boxes],
        occluded=[own.get("occluded") in _TRUE for own in said],
        keyed=[own.get("keyframe") in _TRUE for own in said],
        confidence=[box.get("score", 1) for box in boxes],
        attributes=[{} if own.keys() <= RESERVED else _states(own) for own in said],
    )


def _states(said: dict[str, Any]) -> States:
    return {
        name: state if state is None or isinstance(state, bool) else str(state)
        for name, state in said.items()
        if name not in RESERVED
    }


def _one_video(content: _File, wanted: VideoFacts | None) -> tuple[str, list[_Image]]:
    names = {
        video["id"]: video.get("name", video.get("file_name", "")) for video in content.get("videos", ())
    }
    ids = list(dict.fromkeys(image.get("video_id", "") for image in content["images"]))
    if len(ids) > 1:
        matching = [key for key in ids if wanted and safe_stem(names.get(key, "")) == wanted.stem]
        if len(matching) != 1:
            some = ", ".join(names.get(key, str(key)) for key in ids[:3])
            raise BadInput(f"it holds {len(ids)} videos ({some}), and the video's name does not pick one")
        ids = matching
    images = [image for image in content["images"] if image.get("video_id", "") in ids]
    return names.get(ids[0], "") if ids else "", images


def _frames(images: Sequence[_Image]) -> tuple[dict[Key, int], list[str]]:
    """By image id. Without a frame_id, the last number in the file's name."""
    frames: dict[int, Key] = {}
    for image in images:
        frame = image.get("frame_id", image.get("frame_index"))
        if frame is None:
            numbers = re.findall(r"\d+", PurePosixPath(image.get("file_name", "")).stem)
            if not numbers or len(numbers[-1].lstrip("0")) > 9:
                raise BadInput(f"image {image['id']!r} has no frame_id, and no frame number in its file_name")
            frame = int(numbers[-1].lstrip("0") or 0)
        if frame in frames:
            raise BadInput(f"images {frames[frame]!r} and {image['id']!r} are both frame {frame}")
        frames[frame] = image["id"]
    notes = ["its first image is frame 1, and frames are taken to count from 0"] * (
        min(frames, default=0) == 1
    )
    return {image: frame for frame, image in frames.items()}, notes


def _header(labels: tuple[FileLabel, ...], name: str, images: Sequence[_Image], numbers: list[int]) -> Header:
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
    video = VideoFacts(name, images[0].get("width", 0), images[0].get("height", 0), int(frames[-1]) + 1)
    return Header(labels, video, gaps, every=every, offset=offset)
