"""KITTI tracking labels: frame, id, type, truncated, occluded, alpha, the corners, then seven 3D fields."""

import re
from collections.abc import Collection, Iterable
from dataclasses import replace
from typing import IO

import numpy as np

from keytrack.domain.annotations import Header
from keytrack.domain.boxes import Window
from keytrack.formats.common.box_columns import window_batches
from keytrack.formats.common.frame_numbers import choose_frame_base
from keytrack.formats.common.input_files import InputFile
from keytrack.formats.common.row_formatting import format_rows
from keytrack.formats.common.rows import NO_TRACK, Parsed, Rows
from keytrack.formats.common.tables.column_names import CORNERS
from keytrack.formats.common.tables.head import SPACES
from keytrack.formats.common.tables.layout import SKIPPED, named_layout, usual_layout
from keytrack.formats.common.tables.reading import read_table

IGNORE_REGION = "DontCare"  # with the id -1; with a track id it is an ordinary label

_COLUMNS_2D = ("frame", "id", "class", SKIPPED, "occluded", SKIPPED, *CORNERS)
_COLUMNS = (*_COLUMNS_2D, *[SKIPPED] * 7, "confidence")


def read(file: InputFile) -> Parsed:
    named = named_layout(file.head, file.source.options.columns, (*_COLUMNS, "label"), _missing)
    layout = named or usual_layout(file.head, _COLUMNS, len(_COLUMNS_2D))
    # Between spaces a label is one word, in which a quote is text unless a pair wraps it.
    table = read_table(file.lines(), replace(layout, quotes=layout.separator != SPACES))
    columns, types = table.numbers, table.texts["class" if "class" in table.texts else "label"]
    labels = types.map(lambda word: re.sub(r'^"([^"]+)"$', r"\1", word.strip()))
    is_region = labels.mask(lambda label: label == IGNORE_REGION) & (columns["id"] == NO_TRACK)
    base, notes = choose_frame_base(file, columns["frame"], 0, is_defined=True)
    rows = Rows(
        table.location,
        columns["id"],
        columns["frame"],
        table.stack(CORNERS),
        labels,
        occluded=np.isin(columns.get("occluded", 0), (1, 2)),  # 3 is "unknown"
        confidence=columns.get("confidence", 1),
        frame_base=base,
    )
    notes += [f"{is_region.sum()} {IGNORE_REGION} regions were left out"] * bool(is_region.any())
    return Parsed(rows.select(~is_region), Header(), notes)


def _missing(found: Collection[str]) -> list[str]:
    lacks_type = "class" not in found and "label" not in found
    return [name for name in ("frame", "id", *CORNERS) if name not in found] + ["type"] * lacks_type


def write(header: Header, windows: Iterable[Window], out: IO[bytes]) -> None:
    for batch in window_batches(windows):
        types = batch.per_track(lambda track: ("_".join(track.label.split()) or "_").encode())
        ignored = batch.is_ignored()
        ids, types = np.where(ignored, NO_TRACK, batch.ids), np.where(ignored, IGNORE_REGION.encode(), types)
        columns = [batch.frames, ids, types, batch.occluded, *batch.top_left, *batch.bottom_right]
        template = "{} {} {} 0 {} -10 {} {} {} {} -1 -1 -1 -1000 -1000 -1000 -10\n"
        out.writelines(format_rows(template, columns, batch.frame_order()))
