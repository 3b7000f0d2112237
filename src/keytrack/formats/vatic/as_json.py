"""{id: {label, boxes: {frame: {xtl, ytl, xbr, ybr, outside, occluded, attributes}}}}"""

from collections.abc import Iterable
from dataclasses import replace
from typing import IO, NotRequired

from typing_extensions import TypedDict

from keytrack.domain.annotations import Annotations, Header
from keytrack.domain.boxes import Window
from keytrack.formats.assembling import assembled
from keytrack.formats.decimals import text_rows
from keytrack.formats.documents import Whole, as_json, checked, write_list
from keytrack.formats.opening import Opened
from keytrack.formats.pieces import whole_tracks
from keytrack.formats.rows import Gathered
from keytrack.formats.vatic.records import at_least_a_pixel, records, states_of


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
    boxes: dict[Whole, _Box]


def read(file: Opened) -> Annotations:
    found = Gathered()
    for number, track in checked(dict[Whole, _Track], file.json).items():
        for frame, box in track["boxes"].items():
            found.add(
                (number, frame),
                ids=number,
                frames=frame,
                boxes=(box["xtl"], box["ytl"], box["xbr"], box["ybr"]),
                labels=track["label"],
                occluded=box.get("occluded", False),
                hidden=box.get("outside", False),
                attributes=states_of(box.get("attributes", ())),
            )
    rows = found.rows("{0[0]}.boxes.{0[1]}".format)
    return assembled(replace(rows, boxes=at_least_a_pixel(rows.boxes)), Header())


def write(header: Header, windows: Iterable[Window], out: IO[bytes]) -> None:
    template = ',\n"{}":{"xtl":{},"ytl":{},"xbr":{},"ybr":{},"outside":{},"occluded":{},"attributes":{}}'
    out.write(b"{")
    for place, track in enumerate(whole_tracks(windows)):
        out.write(f'{"," * bool(place)}\n"{track.id}":{{"label":{as_json(track.label)},"boxes":{{'.encode())
        columns = (
            [part.frames, *part.corners, part.lost, part.occluded, part.attributes]
            for part in records(header, track, as_json)
        )
        write_list(out, (text for each in columns for text in text_rows(template, each)))
        out.write(b"}}")
    out.write(b"\n}\n")
