"""Detecting a file's format from its content. Suffixes are shared by several formats, so they say little."""

import re
from itertools import pairwise

from msgspec import Raw

from keytrack.errors import BadInput
from keytrack.formats.common.input_files import InputFile
from keytrack.formats.common.json_io import decode_json
from keytrack.formats.common.tables.column_names import CORNERS, find_columns, plain_word
from keytrack.formats.common.tables.head import count_leading_numbers, is_number, to_float

_LABEL_STUDIO_KEYS = {"result", "annotations", "predictions", "data"}
_VATIC_COLUMNS = {"id", *CORNERS, "frame", "lost", "occluded", "generated"}
# Files that are not read, by something that their first part has.
_NOT_READ = {
    r'"dm_format_version"|"items"\s*:\s*\[\s*\{\s*"id"': "Datumaro's JSON; export COCO or CVAT instead",
    r'"imagePath"|"shape_type"': "LabelMe's JSON for one picture, which has no tracks",
    r'"_via_\w+"|"shape_attributes"': "the JSON of the VGG Image Annotator; export COCO instead",
    r'"box2d"': "Scalabel's JSON, as BDD100K has it; convert it to COCO",
    r"\A(\s*#.*)*\s*- *\{ *['\"]?(meta|geom)\b": "VIRAT's KPF; its objects.txt is read",
}

Cells = list[list[str]]


def detect_format(file: InputFile) -> str:
    """The name of the file's format. Text that fits nothing else is taken for MOT."""
    start = file.start.lstrip()
    if not start and file.path.suffix.lower() in (".xml", ".json"):  # An empty table has no boxes.
        raise BadInput("the file is empty")
    if start.startswith("<") and not re.match(r"<frame\w*>[, ]", start):  # as MOT's columns are documented
        return _detect_xml_format(start)
    found = _detect_json_format(file) if re.match(r'\{|\[\s*($|[\[\]{"\d])', start) else None
    for pattern, what in _NOT_READ.items() if found is None else ():
        if re.search(pattern, start):
            raise BadInput(f"not in a format that keytrack reads: it is {what}")
    if start.startswith("{"):
        return found or "json"
    return found or ("label-studio" if re.match(r"\[\s*[\]{]", start) else _detect_table_format(file))


def _detect_json_format(file: InputFile) -> str | None:
    if file.start.lstrip().startswith("["):
        keys = set(re.findall(r'"(\w+)"\s*:', file.start))
        if "sequence" in keys or _LABEL_STUDIO_KEYS & keys:
            return "label-studio"
        is_table = {"frame", "left", "top"} <= find_columns(list(keys)).keys() or "x_min" in keys
        return "coco" if {"image_id", "bbox"} <= keys else "mot" if is_table and "box2d" not in keys else None
    content = decode_json(dict[str, Raw], file.text)
    if "format" in content:
        return "json"
    if "images" in content:
        return "coco"
    if all(isinstance(track, dict) and "boxes" in track for track in file.json.values()):
        return "vatic-json"
    return "label-studio" if _LABEL_STUDIO_KEYS & content.keys() else None


def _detect_xml_format(start: str) -> str:
    if re.search(r"<annotation[\s>/]", start):
        return "voc" if re.search(r"<(bndbox|size)[\s>/]", start) else "labelme"
    if re.search(r"<sequence[\s>/]", start):
        return "detrac"
    if not re.search(r"<annotations[\s>/]", start):
        raise BadInput(
            "not in a format that keytrack reads: its XML is not CVAT's, VATIC's, LabelMe's, "
            "Pascal VOC's or UA-DETRAC's"
        )
    return "cvat" if re.search(r"<version|<meta|<image|\skeyframe=|<attribute name=", start) else "vatic-xml"


def _detect_table_format(file: InputFile) -> str:
    head = file.head
    if file.source.options.columns:
        return "mot"
    if head.header:
        if find_columns(head.header).keys() >= _VATIC_COLUMNS:
            return "vatic"
        return "kitti" if {"truncated", "alpha"} <= set(map(plain_word, head.header)) else "mot"
    if not head.rows:
        return "mot"
    if file.path.name.endswith(".viratdata.objects.txt"):
        return "virat"
    first = head.rows[0]
    if len(first) in (15, 16) and not is_number(first[0]) and all(map(is_number, first[1:])):
        raise BadInput("it has KITTI's labels for one picture; only its files for tracking are read")
    if re.match(r'\s*(-?\d+ ){9}"', file.start):  # as VATIC itself writes it
        return "vatic"
    tests = {"yolo": _is_yolo, "kitti": _is_kitti, "vatic": _is_vatic, "virat": _is_virat}
    return next((name for name, test in tests.items() if test(head.rows)), "mot")


def _numbers(rows: Cells, count: int) -> list[list[float]]:
    """The first `count` cells of the rows in which those are numbers."""
    return [list(map(to_float, row[:count])) for row in rows if count_leading_numbers(row[:count]) == count]


def _is_yolo(rows: Cells) -> bool:
    """Its second value is a share of the picture, where the other formats have an id or whole pixels."""
    numbers = _numbers(rows, 5)
    return any(0 < row[1] < 1 for row in numbers) and all(max(row[1:]) <= 2 for row in numbers[:1])


def _is_kitti(rows: Cells) -> bool:
    first = rows[0]
    if len(first) < 17 or count_leading_numbers(first[3:17]) < 14:
        return False
    return not is_number(first[2]) or to_float(first[4]) in (-1, 0, 1, 2, 3)


def _is_vatic(rows: Cells) -> bool:
    """Nine numbers and a label. So has MOT with a further column, but its rows make no sense as VATIC's."""
    numbers = _numbers(rows[:1], 9) and _numbers(rows, 9)
    if not numbers or len(rows[0]) < 10:
        return False
    fitting = [row for row in numbers if set(row[6:]) <= {0, 1} and row[3] >= row[1] and row[4] >= row[2]]
    repeats = len({tuple(row[:2]) for row in numbers if row[1] >= 0}) < sum(row[1] >= 0 for row in numbers)
    is_mot = all(row[6] == 1 for row in numbers) and not repeats  # No file has lost boxes alone.
    return 2 * len(fitting) > len(numbers) and not is_mot and not is_number(rows[0][9])


def _is_virat(rows: Cells) -> bool:
    """Its rows repeat their first two values and count up the third, which MOT's cannot."""
    numbers = _numbers(rows, 8) if len(rows[0]) == 8 else []
    steps = [b[2] - a[2] for a, b in pairwise(numbers) if a[:2] == b[:2] and a[1] > 0]
    return 2 * steps.count(1) > len(steps)
