"""{id: {label, boxes: {frame: {xtl, ytl, xbr, ybr, outside, occluded, attributes}}}}"""

from collections.abc import Iterable
from dataclasses import replace
from typing import IO, NotRequired

from typing_extensions import TypedDict

from keytrack.domain.annotations import Annotations, Header
from keytrack.domain.boxes import Window
from keytrack.formats.common.input_files import InputFile
from keytrack.formats.common.json_io import SafeInt, to_json, validate, write_items
from keytrack.formats.common.row_formatting import format_rows
from keytrack.formats.common.rows import RowsBuilder
from keytrack.formats.common.spooling import whole_tracks
from keytrack.formats.common.track_building import build_annotations
from keytrack.formats.vatic.records import iter_records, parse_attributes, widen_empty_boxes


class _Box(TypedDict):
    xtl: float
    ytl: float
    xbr: float
    ybr: float
    outside: NotRequired[bool]
    occluded: NotRequired[bool]
    attributes: NotRequired[tuple[str, ...]]


class _Track(TypedDict):
    label: str
    boxes: dict[SafeInt, _Box]


def read(file: InputFile) -> Annotations:
    builder = RowsBuilder()
    for number, track in validate(dict[SafeInt, _Track], file.json).items():
        for frame, box in track["boxes"].items():
            builder.add(
                (number, frame),
                ids=number,
                frames=frame,
                boxes=(box["xtl"], box["ytl"], box["xbr"], box["ybr"]),
                labels=track["label"],
                occluded=box.get("occluded", False),
                hidden=box.get("outside", False),
                attributes=parse_attributes(box.get("attributes", ())),
            )
    rows = builder.build("{0[0]}.boxes.{0[1]}".format)
    return build_annotations(replace(rows, boxes=widen_empty_boxes(rows.boxes)), Header())


def write(header: Header, windows: Iterable[Window], out: IO[bytes]) -> None:
    template = ',\n"{}":{"xtl":{},"ytl":{},"xbr":{},"ybr":{},"outside":{},"occluded":{},"attributes":{}}'
    out.write(b"{")
    for index, track in enumerate(whole_tracks(windows)):
        out.write(f'{"," * bool(index)}\n"{track.id}":{{"label":{to_json(track.label)},"boxes":{{'.encode())
        columns = (
            [part.frames, *part.corners, part.lost, part.occluded, part.attributes]
            for part in iter_records(header, track, to_json)
        )
        write_items(out, (text for each in columns for text in format_rows(template, each)))
        out.write(b"}}")
    out.write(b"\n}\n")
