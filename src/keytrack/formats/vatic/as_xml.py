"""annotations > track[id, label] > box[frame, xtl, ytl, xbr, ybr, outside, occluded] > attribute"""

from collections.abc import Iterable
from dataclasses import replace
from typing import IO

from keytrack.domain.annotations import Annotations, Header
from keytrack.domain.boxes import Window
from keytrack.formats.assembling import assembled
from keytrack.formats.decimals import text_rows
from keytrack.formats.markup import children, corners, escaped, flags, numbers
from keytrack.formats.opening import Opened
from keytrack.formats.pieces import counted_tracks
from keytrack.formats.rows import Gathered
from keytrack.formats.vatic.records import at_least_a_pixel, records, states_of


def read(file: Opened) -> Annotations:
    found = Gathered()
    for track in children(file.text, "annotations"):
        if boxes := track.all("box"):
            found.add_all(
                [box.line for box in boxes],
                ids=track.number("id"),
                frames=numbers(boxes, "frame"),
                boxes=corners(boxes),
                labels=track.word("label"),
                occluded=flags(boxes, "occluded"),
                hidden=flags(boxes, "outside"),
                attributes=[states_of(tuple(each.text for each in box.all("attribute"))) for box in boxes],
            )
    rows = found.rows("line {}".format)
    return assembled(replace(rows, boxes=at_least_a_pixel(rows.boxes)), Header())


def write(header: Header, windows: Iterable[Window], out: IO[bytes]) -> None:
    ids: dict[str, int] = {}

    def attributes(words: list[str]) -> str:
        return "".join(
            f'<attribute id="{ids.setdefault(word, len(ids) + 1)}">{escaped(word)}</attribute>'
            for word in words
        )

    template = '\t\t<box frame="{}" xtl="{}" ytl="{}" xbr="{}" ybr="{}" outside="{}" occluded="{}">{}</box>\n'
    with counted_tracks(windows) as (count, tracks):
        out.write(f'<annotations count="{count}">\n'.encode())
        for track in tracks:
            out.write(f'\t<track id="{track.id}" label="{escaped(track.label)}">\n'.encode())
            for part in records(header, track, attributes):
                columns = [part.frames, *part.corners, part.lost, part.occluded, part.attributes]
                out.writelines(text_rows(template, columns))
            out.write(b"\t</track>\n")
    out.write(b"</annotations>\n")
