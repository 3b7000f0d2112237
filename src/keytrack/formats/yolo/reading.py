"""Reading YOLO data sets and predictions: class, centre, size, and perhaps a confidence and a track id."""

from bisect import bisect_left
from collections.abc import Iterator
from typing import Any

import numpy as np
import yaml
from numpy.typing import NDArray
from typing_extensions import TypedDict

from keytrack.domain.annotations import FileLabel, Header
from keytrack.errors import BadInput
from keytrack.files.annotation_names import CLASS_LISTS
from keytrack.formats.common.coded import Coded
from keytrack.formats.common.frame_numbers import with_pictured_frames
from keytrack.formats.common.input_files import VIDEO_OPTION_HINT, InputFile
from keytrack.formats.common.json_io import validate
from keytrack.formats.common.picture_files import PictureFiles, find_picture_files
from keytrack.formats.common.rows import NO_TRACK, Parsed, Rows
from keytrack.formats.common.tables.head import SPACES
from keytrack.formats.common.tables.layout import Layout
from keytrack.formats.common.tables.reading import Table, read_table

_BOX = ("cx", "cy", "width", "height")
_COLUMNS = ("class", *_BOX, "sixth value", "id")
_MAX_YAML_CHARACTERS = 1_000_000


class _DataFile(TypedDict):
    names: list[str] | dict[int, str]


def read(file: InputFile) -> Parsed:
    if not (video := file.video()):
        raise BadInput(f"YOLO's boxes are in shares of the picture; {VIDEO_OPTION_HINT}")
    if max(map(len, file.head.rows), default=0) > len(_COLUMNS):
        raise BadInput("it has YOLO's outlines, turned boxes or key points, and only plain boxes are read")
    names = _class_names(file)
    files = find_picture_files(file, "YOLO", usual_base=0 if names else 1)
    table, numbers = _read_files(files, file.head.separator if file.head.rows else SPACES)
    columns = table.numbers
    for name in _BOX:
        table.require(abs(columns[name] - 0.5) <= 1.5, name, "YOLO's boxes are in shares of the picture")
    table.require((columns["class"] % 1 == 0) & (columns["class"] >= 0), "class", "it must be a whole number")
    if names:
        table.require(np.isin(columns["class"], list(names)), "class", "the list of classes does not name it")
    centres, sizes = table.stack(_BOX[:2]), table.stack(_BOX[2:])
    boxes = np.hstack([centres - sizes / 2, centres + sizes / 2]) * ([video.width, video.height] * 2)
    labels = Coded.of_numbers(columns["class"]).map(lambda number: names.get(int(number), f"{number:.0f}"))
    scores, ids = _scores_and_ids(columns["sixth value"], columns["id"])
    rows = Rows(table.location, ids, numbers, boxes, labels, confidence=scores, frame_base=files.frame_base)
    header = Header(tuple(map(FileLabel, dict.fromkeys(names.values() or labels.values))))
    if names:  # A data set. Predictions have no file for a frame on which nothing was found.
        header = with_pictured_frames(header, files.pictured, video.name)
    return Parsed(rows, header, files.notes)


def _read_files(files: PictureFiles, separator: str) -> tuple[Table, NDArray[np.int64]]:
    """All files as one table, and each row's frame number."""
    ends = [0]  # of each file, in lines of the table

    def lines() -> Iterator[str]:
        for index in range(len(files.names)):
            own = files.text(index).rstrip().splitlines()
            ends.append(ends[-1] + len(own))
            yield from own

    def locate(line: int) -> str:
        index = bisect_left(ends, line) - 1
        return f"{files.names[index]}, line {line - ends[index]}"

    positions, widths = {name: at for at, name in enumerate(_COLUMNS)}, range(5, len(_COLUMNS) + 1)
    table = read_table(lines(), Layout(separator, 0, positions, widths, (), _COLUMNS[5:]), locate)
    return table, files.numbers[np.searchsorted(ends, table.lines) - 1]


def _scores_and_ids(sixth: NDArray[Any], seventh: NDArray[Any]) -> tuple[NDArray[Any], NDArray[Any]]:
    """A sixth value with no seventh is a track id if it is a whole number in every row."""
    if np.isnan(seventh).all() and not (sixth % 1 > 0).any():
        sixth, seventh = seventh, sixth
    return np.nan_to_num(sixth, nan=1), np.nan_to_num(seventh, nan=NO_TRACK)


def _class_names(file: InputFile) -> dict[int, str]:
    """By number, from the nearest list of them. It is empty if there is none."""
    if not (found := file.find_above(*CLASS_LISTS)):
        return {}
    path, text = found
    if path.suffix != ".yaml":
        return dict(enumerate(filter(None, map(str.strip, text.split("\n")))))
    if len(text) > _MAX_YAML_CHARACTERS:
        raise BadInput(f"{path.name} is over {_MAX_YAML_CHARACTERS:,} characters long")
    try:
        content = yaml.load(text, yaml.BaseLoader)  # It builds only text, lists and mappings.
    except (yaml.YAMLError, RecursionError) as error:
        raise BadInput(f"{path.name} is not YAML: {' '.join(str(error).split())[:200]}") from None
    names = validate(_DataFile, content, path.name)["names"]
    return dict(sorted(names.items()) if isinstance(names, dict) else enumerate(names))
