"""id xmin ymin xmax ymax frame lost occluded generated "label" ["attribute" ...]"""

from collections.abc import Iterable
from typing import IO

import numpy as np

from keytrack.domain.annotations import Annotations, Header
from keytrack.domain.boxes import Window
from keytrack.formats.common.input_files import InputFile
from keytrack.formats.common.number_tables import CORNERS, header_aliases, read_table
from keytrack.formats.common.row_formatting import format_rows
from keytrack.formats.common.rows import Rows
from keytrack.formats.common.spooling import whole_tracks
from keytrack.formats.common.text_columns import split_off_text
from keytrack.formats.common.track_building import build_annotations
from keytrack.formats.vatic.records import iter_records, parse_attributes, widen_empty_boxes

_FLAGS = ("lost", "occluded", "generated")
_COLUMNS = ("id", *CORNERS, "frame", *_FLAGS)


def read(file: InputFile) -> Annotations:
    numbers, words = split_off_text(file.text, "label", len(_COLUMNS), to_the_end=True)
    table = read_table(numbers, {len(_COLUMNS): _COLUMNS}, header_aliases(*_COLUMNS))
    columns, named = table.columns, table.text_cells(words, "label")
    for name in _FLAGS:
        table.require(np.isin(columns[name], (0, 1)), name, "it must be 0 or 1")
    width = columns["right"] - columns["left"]
    table.require(
        (width <= 0) | (width > 0.999), "right", "pixels are whole, and no point may mark thousands"
    )
    rows = Rows(
        table.location,
        columns["id"],
        columns["frame"],
        widen_empty_boxes(table.corners()),
        [each[0] for each in named],
        occluded=columns["occluded"],
        is_key=columns["generated"] == 0,
        hidden=columns["lost"],
        attributes=[parse_attributes(each[1:]) for each in named],
    )
    return build_annotations(rows, Header())


def write(header: Header, windows: Iterable[Window], out: IO[bytes]) -> None:
    for track in whole_tracks(windows):
        for part in iter_records(header, track, _quote):
            label = np.full(len(part.frames), _quote([track.label]).encode())
            columns = [
                *part.corners,
                part.frames,
                part.lost,
                part.occluded,
                part.generated,
                label,
                part.attributes,
            ]
            out.writelines(format_rows(f"{track.id} " + "{} {} {} {} {} {} {} {}{}{}\n", columns))


def _quote(words: list[str]) -> str:
    """Each word in quotes, after a space.

    The format cannot escape quotes or line ends, so they are replaced.
    """
    return "".join(' "{}"'.format(" ".join(word.replace('"', "'").splitlines())) for word in words)
