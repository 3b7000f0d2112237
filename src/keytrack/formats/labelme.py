"""LabelMe video, which vatic.js writes too: annotation > object > polygon[t] > pt[x, y, l]."""

from collections.abc import Iterable
from typing import IO

from keytrack.domain.annotations import Annotations, Header
from keytrack.domain.boxes import Window
from keytrack.errors import BadInput
from keytrack.formats.common.box_columns import track_batches
from keytrack.formats.common.input_files import InputFile
from keytrack.formats.common.row_formatting import format_rows
from keytrack.formats.common.rows import RowsBuilder
from keytrack.formats.common.spooling import whole_tracks
from keytrack.formats.common.track_building import build_annotations
from keytrack.formats.common.xml_io import DECLARATION, escape_xml, iter_children


def read(file: InputFile) -> Annotations:
    builder = RowsBuilder()
    objects = (node for node in iter_children(file.text, "annotation") if node.tag == "object")
    for index, node in enumerate(objects):
        if node.find_all("bndbox"):
            raise BadInput(f"line {node.line}: this is Pascal VOC, not LabelMe video")
        number, label = node.number("id", str(index)), node.string("name")
        for polygon in () if node.flag("deleted") else node.find_all("polygon"):
            if not (points := polygon.find_all("pt")):
                raise BadInput(f"line {polygon.line}: <polygon> has no pt")
            xs, ys = ([point.number(axis) for point in points] for axis in "xy")
            builder.add(
                polygon.line,
                ids=number,
                frames=polygon.number("t"),
                boxes=(min(xs), min(ys), max(xs), max(ys)),
                labels=label,
                is_key=points[0].flag("l"),
            )
    return build_annotations(builder.build("line {}".format), Header())


def write(header: Header, windows: Iterable[Window], out: IO[bytes]) -> None:
    name, frames = (header.video.name, header.video.frames) if header.video else ("", 0)
    out.write(f"{DECLARATION}<annotation>\n<folder/><filename>{escape_xml(name)}</filename>\n".encode())
    out.write(f"<source><type>video</type></source><numFrames>{frames}</numFrames>\n".encode())
    template = "<polygon><t>{}</t>" + "<pt><x>{}</x><y>{}</y><l>{}</l></pt>" * 4 + "</polygon>\n"
    for track in whole_tracks(windows):
        out.write(
            f"<object><name>{escape_xml(track.label)}</name><moving>true</moving><action/><verified>0</verified>"
            f"<id>{track.id}</id><createdFrame>{track.first_frame}</createdFrame>"
            f"<startFrame>{track.first_frame}</startFrame><endFrame>{track.last_frame}</endFrame>\n".encode()
        )
        for batch, _ in track_batches(track):
            (left, top), (right, bottom), is_key = batch.top_left, batch.bottom_right, batch.is_key_frame()
            corners = ((left, top), (left, bottom), (right, bottom), (right, top))
            out.writelines(
                format_rows(template, [batch.frames, *(c for xy in corners for c in (*xy, is_key))])
            )
        out.write(b"</object>\n")
    out.write(b"</annotation>\n")
