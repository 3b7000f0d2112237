"""VIRAT's objects.txt: id, the track's length, frame (from 0), left, top, width, height, type."""

from keytrack.domain.annotations import Header
from keytrack.formats.common.coded import Coded
from keytrack.formats.common.frame_numbers import choose_frame_base
from keytrack.formats.common.input_files import InputFile
from keytrack.formats.common.rows import Parsed, Rows
from keytrack.formats.common.tables.layout import SKIPPED, usual_layout
from keytrack.formats.common.tables.reading import read_table

_COLUMNS = ("id", SKIPPED, "frame", "left", "top", "width", "height", "type")
_TYPES = {0: "unknown", 1: "person", 2: "car", 3: "vehicle", 4: "object", 5: "bike"}


def read(file: InputFile) -> Parsed:
    table = read_table(file.lines(), usual_layout(file.head, _COLUMNS, len(_COLUMNS)))
    columns, boxes = table.numbers, table.stack(_COLUMNS[3:7])
    boxes[:, 2:] += boxes[:, :2]
    labels = Coded.of_numbers(columns["type"]).map(lambda number: _TYPES.get(int(number), f"{number:g}"))
    base, notes = choose_frame_base(file, columns["frame"], 0, is_defined=True)
    rows = Rows(table.location, columns["id"], columns["frame"], boxes, labels, frame_base=base)
    return Parsed(rows, Header(), notes)
