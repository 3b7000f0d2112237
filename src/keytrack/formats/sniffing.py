"""Detecting a file's format from its content. Suffixes are shared by several formats, so they say little."""

import re

from msgspec import Raw

from keytrack.errors import BadInput
from keytrack.formats.common.input_files import InputFile
from keytrack.formats.common.json_io import decode_json
from keytrack.formats.common.number_tables import is_number
from keytrack.formats.common.text_columns import first_row, header_row

_LABEL_STUDIO_KEYS = {"result", "annotations", "predictions", "data"}


def detect_format(file: InputFile) -> str:
    """The name of the file's format. Text that fits nothing else is taken for MOT."""
    if re.match(r"\s*\[", file.text):
        return "label-studio"
    if re.match(r"\s*{", file.text):
        return _detect_json_format(file)
    if re.match(r"\s*<", file.text):
        return _detect_xml_format(file.text[:100_000])
    for format, columns in {"vatic": ("lost", "generated"), "kitti": ("truncated", "alpha")}.items():
        if header_row(file.text, *columns)[1]:
            return format
    separator, cells = first_row(file.text)
    numeric = [is_number(cell) for cell in cells]
    if len(cells) >= 17 and all(numeric[3:17]):
        return "kitti"
    if len(cells) > 9 and cells[9] and all(numeric[:9]):
        has_label = not numeric[9] or (cells[9][0] == '"' != cells[0][0])
        if has_label and (separator is None or {cell.strip('"')[0] for cell in cells[6:9]} <= {"0", "1"}):
            return "vatic"
    return "json" if file.path.suffix.lower() == ".json" and not cells else "mot"


def _detect_json_format(file: InputFile) -> str:
    content = decode_json(dict[str, Raw], file.text)
    if "format" in content:
        return "json"
    if "images" in content:
        return "coco"
    if all(isinstance(track, dict) and "boxes" in track for track in file.json.values()):
        return "vatic-json"
    return "label-studio" if _LABEL_STUDIO_KEYS & content.keys() else "json"


def _detect_xml_format(start: str) -> str:
    if re.search(r"<annotation[\s>/]", start):
        return "labelme"
    if not re.search(r"<annotations[\s>/]", start):
        raise BadInput("not in a format that keytrack reads: its XML is not CVAT's, VATIC's or LabelMe's")
    return "cvat" if re.search(r"<version|<meta|<image|\skeyframe=|<attribute name=", start) else "vatic-xml"
