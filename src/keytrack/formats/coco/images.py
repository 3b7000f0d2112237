"""Which of a COCO file's images belong to the user's video, and the frame of each."""

import re
from collections.abc import Sequence
from typing import Annotated, NamedTuple

import numpy as np
from msgspec import Meta, Struct

from keytrack.domain.annotations import Header
from keytrack.errors import BadInput
from keytrack.files.annotation_names import split_picture_name
from keytrack.formats.common.frame_numbers import (
    OF_ANOTHER_VIDEO,
    check_distinct,
    choose_frame_base,
    number_pictures,
    pick_video,
    with_pictured_frames,
)
from keytrack.formats.common.input_files import InputFile

Key = int | str
_Count = Annotated[int, Meta(ge=0, lt=2**31)]


class Video(Struct):
    id: Key
    name: str = ""
    file_name: str = ""


class Image(Struct):
    id: Key
    file_name: str = ""
    width: _Count = 0
    height: _Count = 0
    video_id: Key = ""
    frame_id: _Count | None = None
    frame_index: _Count | None = None
    prev_image_id: Key | None = None  # CenterTrack's and ByteTrack's files have it, and count from 1.


class Frames(NamedTuple):
    numbers: dict[Key, int]  # by image id, as the file counts them, or `OF_ANOTHER_VIDEO`
    base: int
    header: Header
    notes: list[str]


def frames_of_images(
    file: InputFile, images: Sequence[Image], videos: Sequence[Video], is_from_zero: bool
) -> Frames:
    """An image with no frame_id takes the number in its name. `is_from_zero` says how frame_id counts."""
    if not images:
        return Frames({}, 0, Header(), [])
    names = {each.id: each.name or each.file_name for each in videos}
    keys = dict.fromkeys(image.video_id for image in images)
    video = pick_video(file, {key: names.get(key, str(key)).split("/") for key in keys})
    ours = [image for image in images if image.video_id == video]
    stated = [image.frame_index if image.frame_id is None else image.frame_id for image in ours]
    is_stated = None not in stated
    numbers = np.array(stated) if is_stated else number_pictures(file, [image.file_name for image in ours])
    check_distinct([f"image {image.id!r}" for image in ours], numbers)
    by_id = {image.id: OF_ANOTHER_VIDEO for image in images}
    by_id |= zip((image.id for image in ours), numbers.tolist(), strict=True)
    ours, numbers = [i for i in ours if by_id[i.id] != OF_ANOTHER_VIDEO], numbers[numbers != OF_ANOTHER_VIDEO]
    first = ours[int(numbers.argmin())]
    sizes = {(image.width, image.height) for image in ours} - {(0, 0)}
    if len(sizes) > 1:
        raise BadInput("its images are of several sizes, so they are not the frames of one video")
    is_from_one = first.prev_image_id is not None or bool(re.search(r"(^|/)img1/", first.file_name))
    base, notes = choose_frame_base(file, numbers, int(is_from_one), is_defined=is_from_zero and is_stated)
    named = split_picture_name(first.file_name)[1]
    if is_stated and named is not None and abs(named - numbers.min()) > 1:
        notes.append(f"{first.file_name[-80:]} was placed by its frame_id, {numbers.min()}, not by its name")
    header = with_pictured_frames(Header(), numbers - base, names.get(video, ""), next(iter(sizes), (0, 0)))
    return Frames(by_id, base, header, notes)


def frames_of_results(file: InputFile, ids: Sequence[Key]) -> Frames:
    """A list of results has no images, so an image id must be a frame's number or a picture's name."""
    numbers = number_pictures(file, [f"{key}.jpg" for key in ids])
    base, notes = choose_frame_base(file, numbers[numbers != OF_ANOTHER_VIDEO], 1)
    notes.insert(0, "it is a COCO list of results, whose image ids were taken for frame numbers")
    return Frames(dict(zip(ids, numbers.tolist(), strict=True)), base, Header(), notes)
