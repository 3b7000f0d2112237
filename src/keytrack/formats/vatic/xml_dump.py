"""annotations > track[id, label] > box[frame, xtl, ytl, xbr, ybr, outside, occluded] > attribute"""

from collections.abc import Iterable
from dataclasses import replace
from typing import IO

from keytrack.domain.annotations import Annotations, Header
from keytrack.domain.boxes import Window
from keytrack.formats.common.input_files import InputFile
from keytrack.formats.common.row_formatting import format_rows
from keytrack.formats.common.rows import RowsBuilder
from keytrack.formats.common.spooling import spool_tracks
from keytrack.formats.common.track_building import build_annotations
from keytrack.formats.common.xml_io import escape_xml, iter_children, read_corners, read_flags, read_numbers
from keytrack.formats.vatic.records import iter_records, parse_attributes, widen_empty_boxes


def read(file: InputFile) -> Annotations:
    builder = RowsBuilder()
    for track in iter_children(file.text, "annotations"):
        if boxes := track.find_all("box"):
            builder.add_all(
                [box.line for box in boxes],
                ids=track.number("id"),
                frames=read_numbers(boxes, "frame"),
                boxes=read_corners(boxes),
                labels=track.string("label"),
                occluded=read_flags(boxes, "occluded"),
                hidden=read_flags(boxes, "outside"),
                attributes=[
                    parse_attributes(tuple(each.text for each in box.find_all("attribute"))) for box in boxes
                ],
            )
    rows = builder.build("line {}".format)
    return build_annotations(replace(rows, boxes=widen_empty_boxes(rows.boxes)), Header())


def write(header: Header, windows: Iterable[Window], out: IO[bytes]) -> None:
    ids: dict[str, int] = {}

    def attributes(words: list[str]) -> str:
        return "".join(
            f'<attribute id="{ids.setdefault(word, len(ids) + 1)}">{escape_xml(word)}</attribute>'
            for word in words
        )

    template = '\t\t<box frame="{}" xtl="{}" ytl="{}" xbr="{}" ybr="{}" outside="{}" occluded="{}">{}</box>\n'
    with spool_tracks(windows) as (count, tracks):
        out.write(f'<annotations count="{count}">\n'.encode())
        for track in tracks:
            out.write(f'\t<track id="{track.id}" label="{escape_xml(track.label)}">\n'.encode())
            for part in iter_records(header, track, attributes):
                columns = [part.frames, *part.corners, part.lost, part.occluded, part.attributes]
                out.writelines(format_rows(template, columns))
            out.write(b"\t</track>\n")
    out.write(b"</annotations>\n")
