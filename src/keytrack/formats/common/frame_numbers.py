"""Which video and which frame a file's numbers and picture names stand for."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from keytrack.domain.annotations import Gap, Header, VideoMetadata
from keytrack.errors import BadInput
from keytrack.files.annotation_names import names_video, split_picture_name
from keytrack.formats.common.input_files import InputFile

OF_ANOTHER_VIDEO = -1  # in place of a frame number

_Key = TypeVar("_Key")


def choose_frame_base(
    file: InputFile, numbers: NDArray[Any], usual: int, *, is_defined: bool = False
) -> tuple[int, list[str]]:
    """The number of the video's first frame in this file, and a note if it was guessed.

    A file that has a frame 0 counts from 0. Otherwise, unless its format `is_defined` to count from `usual`,
    one that has a frame 1 counts from 1.
    """
    if (given := file.source.options.frame_base) is not None:
        return given, []
    if not len(numbers):
        return usual, []
    if (lowest := numbers.min()) == 0:
        return 0, ["it has a frame 0, so its frames count from 0"] * (is_defined and usual == 1)
    if is_defined:
        return usual, []
    base = 1 if lowest == 1 else usual
    return base, [
        f"its lowest frame number is {lowest:.12g}, and frames were taken to count from {base}; "
        f"--frame-base {1 - base} says otherwise"
    ]


def pick_video(file: InputFile, words: Mapping[_Key, Collection[str]], kind: str = "videos") -> _Key:
    """The only key or, of several, the one whose words name the user's video."""
    if len(words) == 1:
        return next(iter(words))
    video = file.video()
    matching = [key for key, names in words.items() if video and names_video(names, video.stem)]
    if len(matching) != 1:
        some = ", ".join("/".join(dict.fromkeys(names))[-60:] or "?" for names in list(words.values())[:3])
        raise BadInput(f"it holds {len(words)} {kind} ({some}), and the video's name does not pick one")
    return matching[0]


def number_pictures(file: InputFile, names: Sequence[str]) -> NDArray[np.int64]:
    """The frame number in each picture's name, or `OF_ANOTHER_VIDEO`."""
    parts = [split_picture_name(name) for name in names]
    for name, (_, number) in zip(names, parts, strict=True):
        if number is None:
            raise BadInput(f"the name {name[-80:]!r} has no frame number")
    ours = pick_video(file, {words: words for words, _ in parts}) if parts else None
    return np.array([number if words == ours else OF_ANOTHER_VIDEO for words, number in parts], np.int64)


def check_distinct(names: Sequence[str], numbers: NDArray[np.int64]) -> None:
    """Refuse two pictures of one frame."""
    seen: dict[int, str] = {}
    for name, number in zip(names, numbers.tolist(), strict=True):
        if number in seen and number != OF_ANOTHER_VIDEO:
            raise BadInput(f"{seen[number]} and {name} are both frame {number}")
        seen[number] = name


def with_pictured_frames(
    header: Header, frames: NDArray[np.int64], name: str = "", size: tuple[int, int] = (0, 0)
) -> Header:
    """The header of a data set that has pictures of these frames, from 0. The others are not annotated."""
    if not len(frames):
        return header
    frames = np.unique(frames)
    every = int(np.gcd.reduce(np.diff(frames))) if len(frames) > 2 else 1
    offset = int(frames[0]) % every
    before = np.append(offset - every, frames[:-1])
    gaps = tuple(
        Gap(max(int(before[at]) + 1, 0), int(frames[at]) - 1, "the file has no image for them")
        for at in np.flatnonzero(frames - before > every)
    )
    video = VideoMetadata(name, *size, int(frames[-1]) + 1)
    return replace(header, video=video, gaps=gaps, every=every, offset=offset)
