"""MOTChallenge text: frame (from 1), id, left, top, width, height, consider, class, visibility."""

from collections.abc import Iterable
from pathlib import Path
from typing import BinaryIO

import numpy as np
from numpy.typing import NDArray

from keytrack.errors import BadInput
from keytrack.formats.decimals import text_rows
from keytrack.formats.model import Annotations, Boxes, FileLabel, FileTrack, Header, Window
from keytrack.formats.table import Table, read_table
from keytrack.formats.timelines import from_flags, is_set
from keytrack.tracks import FARTHEST_PIXEL

IGNORED = "ignored"  # the attribute of rows with 0 in the seventh column, which scoring leaves out
OCCLUDED_BELOW = 0.5  # visibility
SMALLEST_SIDE = 0.01  # pixels: the last decimal written
NO_TRACK = -1

_BOX = ("frame", "id", "left", "top", "width", "height")
_LAYOUTS = {
    6: _BOX,
    7: (*_BOX, "confidence"),
    8: (*_BOX, "confidence", "class"),
    9: (*_BOX, "confidence", "class", "visibility"),
    10: (*_BOX, "confidence"),  # MOT15 and trackers' results; the rest is a place in the world
}
_HEADER_WORDS = {
    "frame": "frame frameid frameno framenumber frameindex",
    "id": "id track trackid objectid objid identity",
    "left": "left bbleft bboxleft x xmin x1 xtl",
    "top": "top bbtop bboxtop y ymin y1 ytl",
    "width": "width bbwidth bboxwidth w",
    "height": "height bbheight bboxheight h",
    "confidence": "confidence conf score consider notignored",
    "class": "class classid cls",
    "visibility": "visibility vis",
    # Not MOT's, and known only so that they are never taken for its columns.
    "right": "right xmax x2 xbr",
    "centre": "cx xc xcenter xcentre centerx centrex",
}
_ALIASES = {word: name for name, words in _HEADER_WORDS.items() for word in words.split()}


def read(text: str, path: Path) -> Annotations:
    table = read_table(text, _LAYOUTS, _ALIASES)
    _check(table)
    columns, ones = table.columns, np.ones(len(table.lines))
    frames, ids = columns["frame"].astype(np.int64) - 1, columns["id"].astype(np.int64)
    notes = []
    if loose := np.count_nonzero(ids == NO_TRACK):
        ids[ids == NO_TRACK] = max(ids.max(), 0) + 1 + np.arange(loose)
        notes.append(f"{loose} boxes have id -1; each became a track of its own")
    order = np.lexsort((frames, ids))
    _refuse_repeats(frames[order], ids[order], table.lines[order])

    seventh, visibility = columns.get("confidence", ones), columns.get("visibility", ones)
    left, top, width, height = (columns[name] for name in _BOX[2:])
    confidence = np.where((seventh > 0) & (seventh < 1), seventh, 1)
    boxes = Boxes(frames, np.column_stack([left, top, left + width, top + height, confidence]).astype("f4"))
    for side, (near, far) in {"width": (0, 2), "height": (1, 3)}.items():
        table.require(boxes.rows[:, far] > boxes.rows[:, near], side, "it must be more than 0")
    occluded = (visibility >= 0) & (visibility < OCCLUDED_BELOW)
    classes = np.where(columns.get("class", ones) < 0, 1, columns.get("class", ones)).astype(np.int64)
    names = _class_names(path, table, classes)

    tracks, mixed = [], 0
    for rows in np.split(order, np.flatnonzero(np.diff(ids[order])) + 1) if len(order) else ():
        kinds, counts = np.unique(classes[rows], return_counts=True)
        mixed += len(kinds) > 1
        ignored = from_flags(frames[rows], seventh[rows] == 0)
        tracks.append(
            FileTrack(
                int(ids[rows[0]]),
                names[kinds[counts.argmax()]],
                boxes[rows],
                occluded=from_flags(frames[rows], occluded[rows]),
                attributes={IGNORED: ignored} if ignored else {},
            )
        )
    if mixed:
        notes.append(f"{mixed} tracks change their class; each took its most frequent one")
    flagged = {track.label for track in tracks if track.attributes}
    labels = tuple(FileLabel(name, {IGNORED: ()} if name in flagged else {}) for name in names.values())
    return Annotations(Header(labels), tracks, tuple(notes))


def _check(table: Table) -> None:
    columns = table.columns
    for name in columns.keys() & {"frame", "id", "class"}:
        table.require(columns[name] % 1 == 0, name, "it must be a whole number")
        table.require(abs(columns[name]) < 2**31 - 1, name, "that is too large")
    table.require(columns["frame"] >= 1, "frame", "MOT frames count from 1")
    table.require(columns["id"] >= NO_TRACK, "id", "it must be 0 or more, or -1 for a box with no track")
    for near, side in (("left", "width"), ("top", "height")):
        rule = f"a box must lie within {FARTHEST_PIXEL:,.0f} pixels"
        table.require(abs(columns[near]) <= FARTHEST_PIXEL, near, rule)
        table.require(abs(columns[near] + columns[side]) <= FARTHEST_PIXEL, side, rule)


def _refuse_repeats(frames: NDArray[np.int64], ids: NDArray[np.int64], lines: NDArray[np.int64]) -> None:
    for at in np.flatnonzero((np.diff(frames) == 0) & (np.diff(ids) == 0))[:1]:
        raise BadInput(
            f"line {lines[at + 1]}: track {ids[at]} already has a box on frame {frames[at] + 1}, "
            f"in line {lines[at]}"
        )


def _class_names(path: Path, table: Table, classes: NDArray[np.int64]) -> dict[int, str]:
    """From the labels.txt beside a gt.txt. Otherwise a class's name is its number."""
    listing = path.with_name("labels.txt")
    if path.name != "gt.txt" or not listing.is_file():
        return {number: str(number) for number in np.unique(classes).tolist()}
    lines = [line.strip() for line in listing.read_text("utf-8-sig").split("\n")]
    names = dict(enumerate(filter(None, lines), 1)) or {1: "1"}
    if len(set(names.values())) < len(names):
        raise BadInput(f"{listing.name} gives one name to two classes")
    table.require(np.isin(classes, list(names)), "class", f"{listing.name} names 1 to {len(names)}")
    return names


def class_numbers(header: Header) -> dict[str, int]:
    """A label's place in the list, from 1; but labels that all are numbers stay those numbers."""
    names = [label.name for label in header.labels]
    if all(name.isdecimal() and len(name) < 10 and name == str(int(name)) for name in names):
        return {name: int(name) for name in names}
    return {name: number for number, name in enumerate(names, 1)}


def unsaid(header: Header) -> list[str]:
    named = [f"{number} is {name}" for name, number in class_numbers(header).items() if name != str(number)]
    return [f"class {', '.join(named)}"] if named else []


def write(header: Header, windows: Iterable[Window], out: BinaryIO) -> None:
    classes = class_numbers(header)
    for window in filter(None, windows):
        boxes = Boxes.joined([track.path for track in window])
        counts = [len(track.path) for track in window]
        ids = np.repeat([track.id for track in window], counts)
        corners = boxes.rows[:, :4].astype(np.float64).round(2)
        sides = np.maximum(corners[:, 2:] - corners[:, :2], SMALLEST_SIDE)
        columns = [
            boxes.frames + 1,
            ids,
            *corners[:, :2].T,
            *sides.T,
            ~np.concatenate([is_set(t.attributes.get(IGNORED, ()), t.path.frames) for t in window]),
            np.repeat([classes[track.label] for track in window], counts),
            ~np.concatenate([is_set(track.occluded, track.path.frames) for track in window]),
        ]
        order = np.lexsort((ids, boxes.frames))
        out.writelines(text_rows("{},{},{},{},{},{},{},{},{}\n", [column[order] for column in columns]))
