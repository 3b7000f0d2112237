"""Data sets that have an annotation file for each picture, as YOLO's and Pascal VOC's do."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from keytrack.errors import BadInput
from keytrack.files.annotation_names import is_annotation_file, split_picture_name
from keytrack.files.suffixes import PICTURE_SUFFIXES
from keytrack.formats.common import input_files
from keytrack.formats.common.frame_numbers import (
    OF_ANOTHER_VIDEO,
    check_distinct,
    choose_frame_base,
    number_pictures,
)
from keytrack.formats.common.input_files import GAPS_FILE, TOO_LARGE, InputFile, Member, read_text


@dataclass(frozen=True)
class PictureFiles:
    """The files of one video."""

    names: list[str]
    members: list[Member]
    numbers: NDArray[np.int64]  # of each file's frame, as its name has it
    frame_base: int
    pictured: NDArray[np.int64]  # the frames, from 0, that have a file or a picture
    notes: list[str]

    def text(self, index: int) -> str:
        try:
            return read_text(self.members[index])
        except BadInput as error:
            raise BadInput(f"{self.names[index]}, {error}") from None


def find_picture_files(file: InputFile, format: str, usual_base: int) -> PictureFiles:
    """`file` and those like it in the user's folder or zip."""
    source = file.source
    paths = [
        path
        for path in source.members
        if source.is_one_file or (path.suffix == file.path.suffix and is_annotation_file(path))
    ]
    parts = {path: split_picture_name(str(path)) for path in paths}
    if not (numbered := [path for path in paths if parts[path][1] is not None]):
        raise BadInput(
            f"{format} has a file for each frame, with the number in its name; give their folder or zip"
        )
    notes = [f"{len(paths) - len(numbered)} files were left out, since their names have no frame number"]
    notes *= len(numbered) < len(paths)
    numbers = number_pictures(file, names := list(map(str, numbered)))
    check_distinct(names, numbers)
    ours = [numbered[at] for at in numbers.argsort() if numbers[at] != OF_ANOTHER_VIDEO]
    numbers, members = np.sort(numbers[numbers != OF_ANOTHER_VIDEO]), [source.members[path] for path in ours]
    if sum(size for size, _ in members) > input_files.MAX_FILE_BYTES:
        raise BadInput(TOO_LARGE)
    pictures = (split_picture_name(str(p)) for p in source.members if p.suffix.lower() in PICTURE_SUFFIXES)
    pictured = [number for words, number in pictures if words == parts[ours[0]][0] and number is not None]
    known = np.union1d(numbers, np.array(pictured, np.int64))
    is_ours = bool(file.find_above(GAPS_FILE))  # Only keytrack writes one.
    base, guessed = choose_frame_base(file, known, 0 if is_ours else usual_base, is_defined=is_ours)
    return PictureFiles(list(map(str, ours)), members, numbers, base, known - base, notes + guessed)
