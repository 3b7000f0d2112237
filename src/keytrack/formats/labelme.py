"""LabelMe video, which vatic.js writes too: annotation > object > polygon[t] > pt[x, y, l]."""

from collections.abc import Iterable
from typing import IO

from keytrack.domain.annotations import Annotations, Header
from keytrack.domain.boxes import Window
from keytrack.errors import BadInput
from keytrack.formats.assembling import assembled
from keytrack.formats.decimals import text_rows
from keytrack.formats.markup import DECLARATION, children, escaped
from keytrack.formats.opening import Opened
from keytrack.formats.pieces import whole_tracks
from keytrack.formats.rows import Gathered
from keytrack.formats.sheets import slices


def read(file: Opened) -> Annotations:
    found = Gathered()
    objects = (node for node in children(file.text, "annotation") if node.tag == "object")
    for place, node in enumerate(objects):
        if node.all("bndbox"):
            raise BadInput(f"line {node.line}: this is Pascal VOC, which has no tracks and is only written")
        number, label = node.number("id", str(place)), node.word("name")
        for polygon in () if node.flag("deleted") else node.all("polygon"):
            if not (points := polygon.all("pt")):
                raise BadInput(f"line {polygon.line}: <polygon> has no pt")
            xs, ys = ([point.number(axis) for point in points] for axis in "xy")
            found.add(
                polygon.line,
                ids=number,
                frames=polygon.number("t"),
                boxes=(min(xs), min(ys), max(xs), max(ys)),
                labels=label,
                keyed=points[0].flag("l"),
            )
    return assembled(found.rows("line {}".format), Header())


def write(header: Header, windows: Iterable[Window], out: IO[bytes]) -> None:
    name, frames = (header.video.name, header.video.frames) if header.video else ("", 0)
    out.write(f"{DECLARATION}<annotation>\n<folder/><filename>{escaped(name)}</filename>\n".encode())
    out.write(f"<source><type>video</type></source><numFrames>{frames}</numFrames>\n".encode())
    template = "<polygon><t>{}</t>" + "<pt><x>{}</x><y>{}</y><l>{}</l></pt>" * 4 + "</polygon>\n"
    for track in whole_tracks(windows):
        out.write(
            f"<object><name>{escaped(track.label)}</name><moving>true</moving><action/><verified>0</verified>"
            f"<id>{track.id}</id><createdFrame>{track.first_frame}</createdFrame>"
            f"<startFrame>{track.first_frame}</startFrame><endFrame>{track.last_frame}</endFrame>\n".encode()
        )
        for sheet, _ in slices(track):
            (left, top), (right, bottom), keyed = sheet.near, sheet.far, sheet.keyed()
            corners = ((left, top), (left, bottom), (right, bottom), (right, top))
            out.writelines(text_rows(template, [sheet.frames, *(c for xy in corners for c in (*xy, keyed))]))
        out.write(b"</object>\n")
    out.write(b"</annotation>\n")
