"""id xmin ymin xmax ymax frame lost occluded generated "label" ["attribute" ...]"""

from collections.abc import Collection, Iterable
from dataclasses import replace
from typing import IO

import numpy as np

from keytrack.domain.annotations import Annotations, Header
from keytrack.domain.boxes import Window
from keytrack.formats.common.coded import Coded
from keytrack.formats.common.frame_numbers import choose_frame_base
from keytrack.formats.common.input_files import InputFile
from keytrack.formats.common.row_formatting import format_rows
from keytrack.formats.common.rows import Rows
from keytrack.formats.common.spooling import whole_tracks
from keytrack.formats.common.tables.column_names import CORNERS, plain_word
from keytrack.formats.common.tables.layout import ANY_WIDTH, Layout, named_layout, usual_layout
from keytrack.formats.common.tables.reading import WORDS, read_table
from keytrack.formats.common.track_building import build_annotations
from keytrack.formats.vatic.records import iter_records, parse_attributes, widen_empty_boxes

_FLAGS = ("lost", "occluded", "generated")
_COLUMNS = ("id", *CORNERS, "frame", *_FLAGS, "label")


def read(file: InputFile) -> Annotations:
    layout = _layout(file)
    table = read_table(file.lines(), layout)
    columns = table.numbers
    # With no space between them, a label and its attributes are one cell that has quotes in it.
    labels, words = table.texts["label"], table.texts[WORDS]
    pairs = Coded.of_numbers(labels.codes.astype(np.int64) << 32 | words.codes).map(int)
    named = pairs.map(
        lambda n: tuple('"'.join([labels.values[n >> 32], *words.values[n % 2**32]]).split('"'))
    )
    base, notes = choose_frame_base(file, columns["frame"], 0, is_defined=True)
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
        widen_empty_boxes(table.stack(CORNERS)),
        named.map(lambda each: each[0]),
        occluded=columns["occluded"],
        is_key=columns["generated"] == 0,
        hidden=columns["lost"],
        attributes=named.column(lambda each: parse_attributes(each[1:]), object),
        frame_base=base,
    )
    return build_annotations(rows, Header(), layout.notes + notes)


def _layout(file: InputFile) -> Layout:
    """The cells after the last column that has a name of its own are attributes."""
    head, given = file.head, file.source.options.columns
    names = list(head.header)
    while names and plain_word(names[-1]).startswith(("attr", "unnamed")):
        names.pop()
    if len(names) == len(_COLUMNS) - 1:  # A header row may name the numbers alone.
        names.append("label")
    layout = named_layout(replace(head, header=tuple(names)), given, _COLUMNS, _missing)
    count = len(given.split(",") if given else names or _COLUMNS)
    layout = layout or usual_layout(head, _COLUMNS, len(_COLUMNS))
    return replace(layout, widths=range(ANY_WIDTH), words_from=head.indent + count)


def _missing(found: Collection[str]) -> list[str]:
    return [name for name in _COLUMNS if name not in found]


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
