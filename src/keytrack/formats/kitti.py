"""KITTI tracking labels: frame, id, type, truncated, occluded, alpha, the corners, then seven 3D fields."""

from collections.abc import Iterable
from typing import IO

import numpy as np

from keytrack.domain.annotations import Annotations, Header
from keytrack.domain.boxes import Window
from keytrack.formats.common.box_columns import window_batches
from keytrack.formats.common.input_files import InputFile
from keytrack.formats.common.number_tables import CORNERS, header_aliases, read_table
from keytrack.formats.common.row_formatting import format_rows
from keytrack.formats.common.rows import NO_TRACK, Rows
from keytrack.formats.common.text_columns import split_off_text
from keytrack.formats.common.track_building import build_annotations

IGNORE_REGION = "DontCare"  # with the id -1; with a track id it is an ordinary label

_COLUMNS_2D = ("frame", "id", "truncated", "occluded", "alpha", *CORNERS)
_COLUMNS_3D = (*_COLUMNS_2D, *(f"3D field {number}" for number in range(1, 8)))
_LAYOUTS = {len(names): names for names in (_COLUMNS_2D, _COLUMNS_3D, (*_COLUMNS_3D, "confidence"))}
# In KITTI, x, y, w and h are 3D fields, so they must not be taken for the 2D box.
_ALIASES = {word: name for word, name in header_aliases(*_COLUMNS_2D, "confidence").items() if len(word) > 1}


def read(file: InputFile) -> Annotations:
    numbers, words = split_off_text(file.text, "type", 2, to_the_end=False)
    table = read_table(numbers, _LAYOUTS, _ALIASES)
    columns, labels = table.columns, [each[0] for each in table.text_cells(words, "type")]
    is_region = (np.array(labels, object) == IGNORE_REGION) & (columns["id"] == NO_TRACK)
    rows = Rows(
        table.location,
        columns["id"],
        columns["frame"],
        table.corners(),
        labels,
        occluded=np.isin(columns["occluded"], (1, 2)),  # 3 is "unknown"
        confidence=columns.get("confidence", 1),
    )
    notes = [f"{is_region.sum()} {IGNORE_REGION} regions were left out"] if is_region.any() else []
    return build_annotations(rows.select(~is_region), Header(), notes)


def write(header: Header, windows: Iterable[Window], out: IO[bytes]) -> None:
    for batch in window_batches(windows):
        types = batch.per_track(lambda track: ("_".join(track.label.split()) or "_").encode())
        columns = [batch.frames, batch.ids, types, batch.occluded, *batch.top_left, *batch.bottom_right]
        template = "{} {} {} 0 {} -10 {} {} {} {} -1 -1 -1 -1000 -1000 -1000 -10\n"
        out.writelines(format_rows(template, columns, batch.frame_order()))
