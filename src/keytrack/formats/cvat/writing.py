"""Writing CVAT's XML: every box, with enough marked as key frames for its importer to redraw the rest."""

from collections.abc import Iterable, Iterator
from typing import IO

import numpy as np

from keytrack.domain.annotations import FileLabel, Header
from keytrack.domain.boxes import FileTrack, Window
from keytrack.domain.timelines import State, States
from keytrack.formats.cvat.reading import UNTOUCHED
from keytrack.formats.decimals import text_rows
from keytrack.formats.markup import DECLARATION, element, escaped
from keytrack.formats.pieces import whole_tracks
from keytrack.formats.sheets import Sheet, slices
from keytrack.formats.thinning import REDRAWN_WITHIN, run_ends, thinned

_BOX = (
    '    <box frame="{}" keyframe="{}" outside="{}" occluded="{}" xtl="{}" ytl="{}" xbr="{}" ybr="{}" '
    'z_order="0">{}</box>\n'
)


def write(header: Header, windows: Iterable[Window], out: IO[bytes]) -> None:
    labels = {label.name: label for label in header.labels}

    def attributes(track: FileTrack, states: States) -> str:
        return "".join(
            f'<attribute name="{escaped(name)}">{_value(states.get(name), choices)}</attribute>'
            for name, choices in labels[track.label].attributes.items()
        )

    out.write(f"{DECLARATION}<annotations>\n  <version>1.1</version>\n{''.join(_meta(header))}".encode())
    for track in whole_tracks(windows):
        out.write(f'  <track id="{track.id}" label="{escaped(track.label)}" source="manual">\n'.encode())
        for sheet, following in slices(track):
            out.writelines(_boxes(header, sheet, following, sheet.texts(attributes)))
        out.write(b"  </track>\n")
    out.write(b"</annotations>\n")


def _value(state: State, choices: tuple[str, ...]) -> str:
    return escaped(str(state or UNTOUCHED)) if choices else str(bool(state)).lower()


def _boxes(header: Header, sheet: Sheet, following: int | None, attributes: np.ndarray) -> Iterator[bytes]:
    step, frames = header.every, sheet.frames
    changes = (np.roll(attributes, 1) != attributes) | (np.roll(sheet.occluded, 1) != sheet.occluded)
    keyed = thinned(sheet.tracks[0].path, REDRAWN_WITHIN, changes | sheet.keyed(), step)
    # After each run comes a copy of its last box, on the first frame that the object is absent from.
    closes = run_ends(frames, step, following) & (frames + step < header.known_video.frames)
    rows = np.repeat(np.arange(len(frames)), 1 + closes)
    outside = np.diff(rows, prepend=-1) == 0
    copied = [column[rows] for column in (sheet.occluded, *sheet.near, *sheet.far, attributes)]
    return text_rows(_BOX, [frames[rows] + outside * step, keyed[rows], outside, *copied])


def _meta(header: Header) -> Iterator[str]:
    video = header.known_video
    frames = range(header.offset, video.frames, header.every)
    task = {
        "name": video.name,
        "size": len(frames),
        "mode": "interpolation",
        "overlap": 0,
        "start_frame": header.offset,
        "stop_frame": max(video.frames - 1, 0),
        "frame_filter": f"step={header.every}" * (header.every > 1),
    }
    yield f"  <meta>\n    {element('task', **task).removesuffix('</task>')}\n      <labels>\n"
    yield from (f"        {_label(label)}\n" for label in header.labels)
    yield f"      </labels>\n      {element('original_size', width=video.width, height=video.height)}\n"
    yield f"    </task>\n    <source>{escaped(video.name)}</source>\n"
    for gap in header.gaps:  # CVAT has no word for these, and passes over ours.
        yield f'    <unannotated first="{gap.first}" last="{gap.last}">{escaped(gap.reason)}</unannotated>\n'
    yield "  </meta>\n"


def _label(label: FileLabel) -> str:
    attributes = "".join(
        element(
            "attribute",
            name=name,
            mutable=True,
            input_type="select" if choices else "checkbox",
            default_value=UNTOUCHED if choices else "false",
            values="\n".join((UNTOUCHED, *choices)) if choices else "false",
        )
        for name, choices in label.attributes.items()
    )
    name = escaped(label.name)
    return f"<label><name>{name}</name><type>any</type><attributes>{attributes}</attributes></label>"
