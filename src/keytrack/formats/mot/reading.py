"""Reading MOT text, its dialects, and any other table of boxes that has a header row."""

import csv
import re
from collections.abc import Collection
from dataclasses import replace
from io import StringIO
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from keytrack.domain.annotations import FileLabel, Header, VideoMetadata
from keytrack.domain.tracks import MAX_COORDINATE
from keytrack.errors import BadInput
from keytrack.formats.common.coded import Coded
from keytrack.formats.common.frame_numbers import (
    OF_ANOTHER_VIDEO,
    choose_frame_base,
    number_pictures,
    pick_video,
)
from keytrack.formats.common.input_files import InputFile
from keytrack.formats.common.json_io import decode_json
from keytrack.formats.common.pixels import are_shares, corners_note, scale_shares
from keytrack.formats.common.rows import NO_TRACK, Parsed, Rows
from keytrack.formats.common.tables.column_names import COLUMNS, CORNERS, plain_word
from keytrack.formats.common.tables.head import count_leading_numbers, is_number, to_float
from keytrack.formats.common.tables.layout import ANY_WIDTH, COLUMNS_HINT, Layout, named_layout, usual_layout
from keytrack.formats.common.tables.reading import Table, read_table
from keytrack.formats.mot.dialects import AFTER_BOX, BOX, IGNORE_REGION, name_last_columns, settle_seventh

OCCLUDED_BELOW = 0.5  # visibility
DEFAULT_CLASS = "1"

_WANTED = tuple(name for name in COLUMNS if name != "generated")
_OPTIONAL = ("id", "confidence", "label", "class", "visibility", "occluded", "ignored", "lost")
_BOX_FORMS = (CORNERS, BOX[2:], ("cx", "cy", "width", "height"))


def read(file: InputFile) -> Parsed:
    file = _as_csv(file) if re.match(r"\s*\[\s*{", file.start) else file
    named = _named_layout(file)
    layout = named or _usual_layout(file)
    table = read_table(file.lines(), layout)
    columns, notes = table.numbers, layout.notes
    boxes = _take_corners(table)
    if are_shares(boxes):
        _check_origin_is_named(file, layout)
        notes += scale_shares(boxes, file.video())
    elif not named:
        notes += corners_note(boxes)
    notes += name_last_columns(columns) + settle_seventh(columns)
    frames, is_ours = _take_frames(file, table)
    base, guessed = choose_frame_base(
        file,
        frames if is_ours.all() else frames[is_ours],
        0 if "picture" in table.texts else 1,
        is_defined=not file.head.header or "bb_left" in file.head.header,
    )
    labels, listed = _take_labels(file, table)
    visibility, ids = columns.pop("visibility", 1), columns.pop("id", np.array(NO_TRACK, float))
    rows = Rows(
        table.location,
        np.nan_to_num(ids, copy=False, nan=NO_TRACK),
        frames,
        boxes,
        labels or Coded.repeated(DEFAULT_CLASS, table.length),
        occluded=((visibility >= 0) & (visibility < OCCLUDED_BELOW)) | (columns.pop("occluded", 0) > 0),
        confidence=np.nan_to_num(columns.pop("confidence", 1), nan=1),
        ignored=(columns.pop("consider", 1) == 0) | (columns.pop("ignored", 0) > 0),
        frame_base=base,
    )
    is_region = rows.column(columns.pop(IGNORE_REGION, False))
    notes += [f"{is_region.sum()} rows of ignore regions were left out"] * bool(is_region.any())
    rows = rows.select(is_ours & ~is_region & ~rows.column(columns.pop("lost", 0) > 0))
    header = Header(tuple(map(FileLabel, listed)), _video(file))
    return Parsed(rows, header, notes + guessed, has_classes=labels is not None)


def _as_csv(file: InputFile) -> InputFile:
    """A JSON list of flat records, as supervision and pandas write it. Record n becomes line n + 1."""
    records, text = decode_json(list[dict[str, Any]], file.text), StringIO()
    writer = csv.DictWriter(text, dict.fromkeys(chain.from_iterable(records)))
    writer.writeheader()
    writer.writerows(records)
    return file.with_text(text.getvalue())


def _named_layout(file: InputFile) -> Layout | None:
    head = file.head
    if not (layout := named_layout(head, file.source.options.columns, _WANTED, _missing)):
        return None
    positions = dict(layout.positions)
    first = head.rows[0][positions["frame"] - head.indent :] if head.rows and "frame" in positions else []
    if first and re.search(r"\d\.[a-zA-Z]{3,4}$", first[0]):
        positions["picture"] = positions.pop("frame")
    spare = {*_BOX_FORMS[0], *_BOX_FORMS[1], *_BOX_FORMS[2]} - set(_box_form(positions))
    spare |= {"picture"} if "frame" in positions else set()
    return replace(
        layout, positions={k: at for k, at in positions.items() if k not in spare}, optional=_OPTIONAL
    )


def _box_form(found: Collection[str]) -> tuple[str, ...]:
    """The first way to give a box of which the fewest columns are missing."""
    return min(_BOX_FORMS, key=lambda form: sum(name not in found for name in form))


def _missing(found: Collection[str]) -> list[str]:
    return ["frame"] * ("frame" not in found and "picture" not in found) + [
        name for name in _box_form(found) if name not in found
    ]


def _usual_layout(file: InputFile) -> Layout:
    """Columns after the tenth, and columns of text after the box, are further ones."""
    head = file.head
    numbers = max([len(BOX), *map(count_leading_numbers, head.rows)])
    names = (*BOX, *AFTER_BOX)[:numbers]
    layout = usual_layout(head, names, len(BOX))
    widest = max(map(len, head.rows), default=0)
    unread = tuple(f"column {at + 1}" for at in range(len(names), widest))
    widths = range(head.indent + numbers, ANY_WIDTH) if widest > numbers else layout.widths
    return replace(layout, widths=widths, unread=unread)


def _take_corners(table: Table) -> NDArray[np.float32]:
    form, boxes = _box_form(table.numbers), np.empty((table.length, 4), np.float32)
    for name in form:
        rule = f"a box must lie within {MAX_COORDINATE:,.0f} pixels"
        table.require(abs(table.numbers[name]) <= 2 * MAX_COORDINATE, name, rule)
    for axis in (0, 1):
        near, far = table.numbers.pop(form[axis]), table.numbers.pop(form[axis + 2])
        near = near - far / 2 if "cx" in form else near
        boxes[:, axis], boxes[:, axis + 2] = near, far if form == CORNERS else near + far
    return boxes


def _check_origin_is_named(file: InputFile, layout: Layout) -> None:
    """In shares of the picture, a bare x is as often the centre as the left edge."""
    if file.source.options.columns or "width" not in layout.positions or "cx" in layout.positions:
        return
    if not file.head.header or plain_word(file.head.header[layout.positions["left"]]) == "x":
        raise BadInput(
            "its numbers are shares of the picture, not pixels, and may give a box's centre or its corner; "
            f"{COLUMNS_HINT}, with cx,cy or left,top"
        )


def _take_frames(file: InputFile, table: Table) -> tuple[NDArray[np.float64], NDArray[np.bool_]]:
    """Each row's frame number, and a mask of the rows that belong to the user's video."""
    is_ours = np.ones(table.length, bool)
    if videos := table.texts.get("video"):
        ours = pick_video(file, {name: re.split(r"[/\\]", name) for name in videos.values})
        is_ours = videos.mask(lambda name: name == ours)
    if (pictures := table.texts.get("picture")) is None:
        return table.numbers.pop("frame"), is_ours
    frames = number_pictures(file, [name.strip() for name in pictures.values])[pictures.codes]
    return frames.astype(np.float64), is_ours & (frames != OF_ANOTHER_VIDEO)


def _take_labels(file: InputFile, table: Table) -> tuple[Coded[str] | None, list[str]]:
    """Each row's label, or None if the table has none, and the labels in the order of their classes."""
    if "class" in table.numbers:
        table.require(table.numbers["class"] % 1 == 0, "class", "it must be a whole number")
        table.require(abs(table.numbers["class"]) < 2**31 - 1, "class", "that is too large")
        cells = Coded.of_numbers(table.numbers.pop("class")).map(str)
    else:
        given = (table.texts[name] for name in ("label", "class") if name in table.texts)
        cells = next(
            (each for each in given if "".join(each.values).strip()), Coded.repeated("", table.length)
        )
    classes = cells.map(_class_name)
    has_classes, classes = any(classes.values), classes.map(lambda name: name or DEFAULT_CLASS)
    listing = file.path.name == "gt.txt" and file.source.read_other(file.path.with_name("labels.txt"))
    names = dict(enumerate(filter(None, map(str.strip, (listing or "").split("\n"))), 1))
    if not names or not all(map(str.isdecimal, classes.values)):
        by_number = sorted(classes.values, key=lambda name: (len(name) if name.isdecimal() else 0, name))
        return classes if has_classes else None, by_number
    if len(set(names.values())) < len(names):
        raise BadInput("labels.txt gives one name to two classes")
    by_class = {str(number): name for number, name in names.items()}
    if (unknown := classes.mask(lambda number: number not in by_class)).any():
        number = classes.values[classes.codes[row := int(unknown.argmax())]]
        raise BadInput(f"{table.location(row)}: class is {number}; labels.txt names 1 to {len(names)}")
    return classes.map(lambda number: by_class.get(number, number)), list(by_class.values())


def _class_name(cell: str) -> str:
    """`7.0` is class 7, and a negative number is no class."""
    if not is_number(name := cell.strip()) or not (number := to_float(name)).is_integer():
        return name
    return "" if number < 0 else str(int(number))


def _video(file: InputFile) -> VideoMetadata | None:
    """The video's size and length, from the seqinfo.ini above a gt/gt.txt or det/det.txt."""
    is_in_sequence = file.path.match("gt/gt.txt") or file.path.match("det/det.txt")
    text = file.source.read_other(file.path.parent.parent / "seqinfo.ini") if is_in_sequence else None
    values = {key.lower(): value.strip() for key, value in re.findall(r"(\w+) *=(.*)", text or "")}
    numbers = [values.get(key, "") for key in ("imwidth", "imheight", "seqlength")]
    if not all(re.fullmatch(r"[0-9]{1,9}", number) for number in numbers):
        return None
    width, height, frames = map(int, numbers)
    return VideoMetadata(values.get("name", ""), width, height, frames)
