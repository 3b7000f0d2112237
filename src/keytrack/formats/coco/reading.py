"""Reading COCO. A frame that is not among its images is unannotated, not empty."""

import re
from collections.abc import Sequence
from pathlib import PurePosixPath
from typing import Any, NotRequired

import numpy as np
from typing_extensions import TypedDict

from keytrack.errors import BadInput
from keytrack.formats.assembling import assembled
from keytrack.formats.documents import Whole, checked
from keytrack.formats.model import Annotations, FileLabel, Gap, Header, VideoFacts, safe_stem
from keytrack.formats.opening import Opened
from keytrack.formats.rows import NO_TRACK, Gathered
from keytrack.tracks import Frame

RESERVED = ("occluded", "track_id", "keyframe", "outside", "rotation")  # among an annotation's attributes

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
    known, found, crowds = {image["id"] for image in content["images"]}, Gathered(), 0
    labels = {category["id"]: category["name"].strip() for category in content["categories"]}
    for place, box in enumerate(content["annotations"]):
        if box["image_id"] not in known:
            raise BadInput(f"annotations[{place}]: no image has the id {box['image_id']!r}")
        if box["category_id"] not in labels:
            raise BadInput(f"annotations[{place}]: no category has the id {box['category_id']!r}")
        if box["image_id"] not in frames:
            continue
        if box.get("iscrowd"):
            crowds += 1
            continue
        (left, top, width, height), said = box["bbox"], box.get("attributes", {})
        if said.get("outside") in (True, "true"):  # Datumaro keeps the box with which CVAT ends a run.
            continue
        track = said.get("track_id", box.get("track_id", box.get("instance_id", NO_TRACK)))
        found.add(
            place,
            ids=track if isinstance(track, int) else checked(float, track, "annotations", place, "track_id"),
            frames=frames[box["image_id"]],
            boxes=(left, top, left + width, top + height),
            labels=labels[box["category_id"]],
            occluded=said.get("occluded") in (True, "true"),
            keyed=said.get("keyframe") in (True, "true"),
            confidence=box.get("score", 1),
            attributes={
                name: state if isinstance(state, bool | str | None) else str(state)
                for name, state in said.items()
                if name not in RESERVED
            },
        )
    notes += [f"{crowds} crowd regions were left out"] * bool(crowds)
    header = _header(
        tuple(map(FileLabel, dict.fromkeys(labels.values()))), name, images, list(frames.values())
    )
    return assembled(found.rows("annotations[{}]".format), header, notes)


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
