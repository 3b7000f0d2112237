"""KITTI tracking labels: frame, id, type, truncated, occluded, alpha, the corners, then seven 3D fields."""

from collections.abc import Iterable
from typing import IO

import numpy as np

from keytrack.domain.annotations import Annotations, Header
from keytrack.domain.boxes import Window
from keytrack.formats.assembling import assembled
from keytrack.formats.decimals import text_rows
from keytrack.formats.opening import Opened
from keytrack.formats.rows import Rows
from keytrack.formats.sheets import sheets
from keytrack.formats.table import CORNERS, aliases, read_table
from keytrack.formats.words import take_words

REGION = "DontCare"

_FLAT = ("frame", "id", "truncated", "occluded", "alpha", *CORNERS)
_SOLID = (*_FLAT, *(f"3D field {number}" for number in range(1, 8)))
_LAYOUTS = {len(names): names for names in (_FLAT, _SOLID, (*_SOLID, "confidence"))}
# A bare x or y is a place in the world here.
_ALIASES = {word: name for word, name in aliases(*_FLAT, "confidence").items() if len(word) > 1}


def read(file: Opened) -> Annotations:
    numbers, words = take_words(file.text, "type", 2, to_the_end=False)
    table = read_table(numbers, _LAYOUTS, _ALIASES)
    columns, labels = table.columns, [each[0] for each in table.words(words, "type")]
    is_region = np.array(labels, object) == REGION
    rows = Rows(
        table.place,
        columns["id"],
        columns["frame"],
        table.corners(),
        labels,
        occluded=np.isin(columns["occluded"], (1, 2)),  # 3 is "unknown"
        confidence=columns.get("confidence", 1),
    )
    notes = [f"{is_region.sum()} {REGION} regions were left out"] if is_region.any() else []
    return assembled(rows.only(~is_region), Header(), notes)


def write(header: Header, windows: Iterable[Window], out: IO[bytes]) -> None:
    for sheet in sheets(windows):
        types = sheet.each(lambda track: ("_".join(track.label.split()) or "_").encode())
        columns = [sheet.frames, sheet.ids, types, sheet.occluded, *sheet.near, *sheet.far]
        template = "{} {} {} 0 {} -10 {} {} {} {} -1 -1 -1 -1000 -1000 -1000 -10\n"
        out.writelines(text_rows(template, columns, sheet.by_frame()))
