"""annotations > track[id, label] > box[frame, xtl, ytl, xbr, ybr, outside, occluded] > attribute"""

from collections.abc import Iterable
from typing import IO

from keytrack.formats.assembling import assembled
from keytrack.formats.decimals import text_rows
from keytrack.formats.markup import children, escaped
from keytrack.formats.model import Annotations, Header, Window
from keytrack.formats.opening import Opened
from keytrack.formats.pieces import counted_tracks
from keytrack.formats.rows import Gathered
from keytrack.formats.vatic.records import at_least_a_pixel, records, states_of

EDGES = ("xtl", "ytl", "xbr", "ybr")


def read(file: Opened) -> Annotations:
    found = Gathered()
    for track in children(file.text, "annotations"):
        if boxes := track.all("box"):
            number, label = track.number("id"), track.word("label")
        for box in boxes:
            found.add(
                box.line,
                ids=number,
                frames=box.number("frame"),
                boxes=[box.number(edge) for edge in EDGES],
                labels=label,
                occluded=box.flag("occluded"),
                hidden=box.flag("outside"),
                attributes=states_of(tuple(each.text.strip() for each in box.all("attribute"))),
            )
    return assembled(found.rows("line {}".format, boxes=at_least_a_pixel(found["boxes"])), Header())


def write(header: Header, windows: Iterable[Window], out: IO[bytes]) -> None:
    numbers: dict[str, int] = {}

    def attributes(words: list[str]) -> str:
        return "".join(
            f'<attribute id="{numbers.setdefault(word, len(numbers) + 1)}">{escaped(word)}</attribute>'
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
