"""MOTChallenge text: frame (from 1), id, left, top, width, height, consider, class, visibility."""

import re
from collections.abc import Iterable, Sequence
from typing import IO

import numpy as np
from numpy.typing import NDArray

from keytrack.domain.annotations import IGNORED, Annotations, FileLabel, Header, VideoMetadata
from keytrack.domain.boxes import Window
from keytrack.domain.export_options import ExportOptions
from keytrack.domain.timelines import States, is_set
from keytrack.domain.tracks import MAX_COORDINATE
from keytrack.errors import BadInput
from keytrack.formats.common.box_columns import window_batches
from keytrack.formats.common.bundles import Bundle, Clip
from keytrack.formats.common.input_files import InputFile
from keytrack.formats.common.number_tables import Table, header_aliases, read_table
from keytrack.formats.common.row_formatting import format_rows
from keytrack.formats.common.rows import Rows
from keytrack.formats.common.track_building import build_annotations

OCCLUDED_BELOW = 0.5  # visibility

_BOX = ("frame", "id", "left", "top", "width", "height")
_LAYOUTS = {
    6: _BOX,
    7: (*_BOX, "confidence"),
    8: (*_BOX, "confidence", "class"),
    9: (*_BOX, "confidence", "class", "visibility"),
    10: (*_BOX, "confidence"),  # MOT15 and trackers' results; the last three are 3D coordinates
}
# MOT has no right or centre column. They are listed so that a header row with them is refused.
_ALIASES = header_aliases(*_LAYOUTS[9], "right", "centre")


def read(file: InputFile) -> Annotations:
    table = read_table(file.text, _LAYOUTS, _ALIASES)
    _check(table)
    columns, ones = table.columns, np.ones(len(table.lines))
    seventh, visibility = columns.get("confidence", ones), columns.get("visibility", ones)
    left, top, width, height = (columns[name] for name in _BOX[2:])
    classes = np.where(columns.get("class", ones) < 0, 1, columns.get("class", ones)).astype(np.int64)
    names = _class_names(file, table, classes)
    states: list[States] = [{}, {IGNORED: True}]
    rows = Rows(
        table.location,
        columns["id"],
        columns["frame"],
        np.column_stack([left, top, left + width, top + height]),
        [names[number] for number in classes.tolist()],
        occluded=(visibility >= 0) & (visibility < OCCLUDED_BELOW),
        confidence=np.where((seventh > 0) & (seventh < 1), seventh, 1),
        attributes=None if seventh.all() else [states[flag] for flag in (seventh == 0).tolist()],
        frame_base=1,
    )
    return build_annotations(rows, Header(tuple(map(FileLabel, names.values())), _video(file)))


def _check(table: Table) -> None:
    columns = table.columns
    if "class" in columns:
        table.require(columns["class"] % 1 == 0, "class", "it must be a whole number")
        table.require(abs(columns["class"]) < 2**31 - 1, "class", "that is too large")
    table.require(columns["frame"] >= 1, "frame", "MOT frames count from 1")
    for name in _BOX[2:]:
        rule = f"a box must lie within {MAX_COORDINATE:,.0f} pixels"
        table.require(abs(columns[name]) <= 2 * MAX_COORDINATE, name, rule)


def _class_names(file: InputFile, table: Table, classes: NDArray[np.int64]) -> dict[int, str]:
    """Label names by class number, from the labels.txt beside a gt.txt.

    Without one, the name is the number.
    """
    listing = file.read_other(file.path.with_name("labels.txt")) if file.path.name == "gt.txt" else None
    if listing is None:
        return {number: str(number) for number in np.unique(classes).tolist()}
    names = dict(enumerate(filter(None, map(str.strip, listing.split("\n"))), 1)) or {1: "1"}
    if len(set(names.values())) < len(names):
        raise BadInput("labels.txt gives one name to two classes")
    table.require(np.isin(classes, list(names)), "class", f"labels.txt names 1 to {len(names)}")
    return names


def _video(file: InputFile) -> VideoMetadata | None:
    """The video's size and length, from the seqinfo.ini above a gt/gt.txt."""
    text = file.read_other(file.path.parent.parent / "seqinfo.ini") if file.path.match("gt/gt.txt") else None
    values = {key.lower(): value.strip() for key, value in re.findall(r"(\w+) *=(.*)", text or "")}
    numbers = [values.get(key, "") for key in ("imwidth", "imheight", "seqlength")]
    if not all(re.fullmatch(r"[0-9]{1,9}", number) for number in numbers):
        return None
    width, height, frames = map(int, numbers)
    return VideoMetadata(values.get("name", ""), width, height, frames)


def class_numbers(header: Header) -> dict[str, int]:
    """Class numbers by label: its position in the header, from 1.

    If all labels are numbers, those numbers.
    """
    names = [label.name for label in header.labels]
    if all(name.isdecimal() and len(name) < 10 and name == str(int(name)) for name in names):
        return {name: int(name) for name in names}
    return {name: number for number, name in enumerate(names, 1)}


def class_notes(header: Header) -> list[str]:
    """A note that says which label each class number stands for, since the file cannot."""
    named = [f"{number} is {name}" for name, number in class_numbers(header).items() if name != str(number)]
    return [f"class {', '.join(named)}"] if named else []


def write(
    header: Header, windows: Iterable[Window], out: IO[bytes], classes: dict[str, int] | None = None
) -> None:
    numbers = classes or class_numbers(header)
    for batch in window_batches(windows):
        columns = [
            batch.frames + 1,
            batch.ids,
            *batch.top_left,
            *batch.sizes,
            ~batch.per_box(lambda track: is_set(track.attributes.get(IGNORED, ()), track.path.frames)),
            batch.per_track(lambda track: numbers[track.label]),
            ~batch.occluded,
        ]
        out.writelines(format_rows("{},{},{},{},{},{},{},{},{}\n", columns, batch.frame_order()))


def write_bundle(clips: Sequence[Clip], bundle: Bundle, options: ExportOptions) -> None:
    """A MOTChallenge sequence folder for each video."""
    for clip in clips:
        video, names = clip.header.known_video, [label.name for label in clip.header.labels]
        with bundle.open(f"{clip.name}/gt/gt.txt") as out:
            write(clip.header, clip.windows, out, {name: number for number, name in enumerate(names, 1)})
        bundle.write(f"{clip.name}/gt/labels.txt", "".join(f"{name}\n" for name in names))
        bundle.write(
            f"{clip.name}/seqinfo.ini",
            f"[Sequence]\nname={clip.name}\nimDir=img1\nframeRate={max(round(video.rate or 30), 1)}\n"
            f"seqLength={video.frames}\nimWidth={video.width}\nimHeight={video.height}\nimExt=.jpg\n",
        )
        bundle.write_pictures(clip, f"{clip.name}/img1/{{:06d}}.jpg".format, frame_base=1)
