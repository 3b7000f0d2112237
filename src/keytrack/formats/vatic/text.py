"""id xmin ymin xmax ymax frame lost occluded generated "label" ["attribute" ...]"""

from collections.abc import Iterable
from typing import IO

import numpy as np

from keytrack.domain.annotations import Annotations, Header
from keytrack.domain.boxes import Window
from keytrack.formats.assembling import assembled
from keytrack.formats.decimals import text_rows
from keytrack.formats.opening import Opened
from keytrack.formats.pieces import whole_tracks
from keytrack.formats.rows import Rows
from keytrack.formats.table import CORNERS, aliases, read_table
from keytrack.formats.vatic.records import at_least_a_pixel, records, states_of
from keytrack.formats.words import take_words

_FLAGS = ("lost", "occluded", "generated")
_COLUMNS = ("id", *CORNERS, "frame", *_FLAGS)


def read(file: Opened) -> Annotations:
    numbers, words = take_words(file.text, "label", len(_COLUMNS), to_the_end=True)
    table = read_table(numbers, {len(_COLUMNS): _COLUMNS}, aliases(*_COLUMNS))
    columns, named = table.columns, table.words(words, "label")
    for name in _FLAGS:
        table.require(np.isin(columns[name], (0, 1)), name, "it must be 0 or 1")
    width = columns["right"] - columns["left"]
    table.require(
        (width <= 0) | (width > 0.999), "right", "pixels are whole, and no point may mark thousands"
    )
    rows = Rows(
        table.place,
        columns["id"],
        columns["frame"],
        at_least_a_pixel(table.corners()),
        [each[0] for each in named],
        occluded=columns["occluded"],
        keyed=columns["generated"] == 0,
        hidden=columns["lost"],
        attributes=[states_of(each[1:]) for each in named],
    )
    return assembled(rows, Header())


def write(header: Header, windows: Iterable[Window], out: IO[bytes]) -> None:
    for track in whole_tracks(windows):
        for part in records(header, track, _quoted):
            label = np.full(len(part.frames), _quoted([track.label]).encode())
            columns = [
                *part.corners,
                part.frames,
                part.lost,
                part.occluded,
                part.generated,
                label,
                part.attributes,
            ]
            out.writelines(text_rows(f"{track.id} " + "{} {} {} {} {} {} {} {}{}{}\n", columns))


def _quoted(words: list[str]) -> str:
    """The format has no way to escape a quote or a line's end."""
    return "".join(' "{}"'.format(" ".join(word.replace('"', "'").splitlines())) for word in words)
