"""Writing CVAT's XML: every box, with enough marked as key frames for its importer to redraw the rest."""

from collections.abc import Iterable, Iterator
from typing import IO

import numpy as np

from keytrack.domain.annotations import FileLabel, Header
from keytrack.domain.boxes import FileTrack, Window
from keytrack.domain.timelines import State, States
from keytrack.formats.common.box_columns import BoxColumns, track_batches
from keytrack.formats.common.row_formatting import format_rows
from keytrack.formats.common.spooling import whole_tracks
from keytrack.formats.common.thinning import EXPORT_TOLERANCE, run_ends, select_key_frames
from keytrack.formats.common.xml_io import DECLARATION, escape_xml, format_element
from keytrack.formats.cvat.meta import UNTOUCHED

_BOX = (
    '    <box frame="{}" keyframe="{}" outside="{}" occluded="{}" xtl="{}" ytl="{}" xbr="{}" ybr="{}" '
    'z_order="0">{}</box>\n'
)


def write(header: Header, windows: Iterable[Window], out: IO[bytes]) -> None:
    labels = {label.name: label for label in header.labels}

    def attributes(track: FileTrack, states: States) -> str:
        return "".join(
            f'<attribute name="{escape_xml(name)}">{_value(states.get(name), choices)}</attribute>'
            for name, choices in labels[track.label].attributes.items()
        )

    out.write(f"{DECLARATION}<annotations>\n  <version>1.1</version>\n{''.join(_meta(header))}".encode())
    for track in whole_tracks(windows):
        out.write(f'  <track id="{track.id}" label="{escape_xml(track.label)}" source="manual">\n'.encode())
        for batch, next_frame in track_batches(track):
            out.writelines(_boxes(header, batch, next_frame, batch.attribute_texts(attributes)))
        out.write(b"  </track>\n")
    out.write(b"</annotations>\n")


def _value(state: State, choices: tuple[str, ...]) -> str:
    return escape_xml(str(state or UNTOUCHED)) if choices else str(bool(state)).lower()


def _boxes(
    header: Header, batch: BoxColumns, next_frame: int | None, attributes: np.ndarray
) -> Iterator[bytes]:
    step, frames = header.every, batch.frames
    changes = (np.roll(attributes, 1) != attributes) | (np.roll(batch.occluded, 1) != batch.occluded)
    is_key = select_key_frames(batch.tracks[0].path, EXPORT_TOLERANCE, changes | batch.is_key_frame(), step)
    # After each run comes a copy of its last box, on the first frame that the object is absent from.
    closes = run_ends(frames, step, next_frame) & (frames + step < header.known_video.frames)
    rows = np.repeat(np.arange(len(frames)), 1 + closes)
    outside = np.diff(rows, prepend=-1) == 0
    copied = [column[rows] for column in (batch.occluded, *batch.top_left, *batch.bottom_right, attributes)]
    return format_rows(_BOX, [frames[rows] + outside * step, is_key[rows], outside, *copied])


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
    yield f"  <meta>\n    {format_element('task', **task).removesuffix('</task>')}\n      <labels>\n"
    yield from (f"        {_label(label)}\n" for label in header.labels)
    size = format_element("original_size", width=video.width, height=video.height)
    yield f"      </labels>\n      {size}\n"
    yield f"    </task>\n    <source>{escape_xml(video.name)}</source>\n"
    for gap in header.gaps:  # CVAT has no element for gaps, and ignores this one.
        reason = escape_xml(gap.reason)
        yield f'    <unannotated first="{gap.first}" last="{gap.last}">{reason}</unannotated>\n'
    yield "  </meta>\n"


def _label(label: FileLabel) -> str:
    attributes = "".join(
        format_element(
            "attribute",
            name=name,
            mutable=True,
            input_type="select" if choices else "checkbox",
            default_value=UNTOUCHED if choices else "false",
            values="\n".join((UNTOUCHED, *choices)) if choices else "false",
        )
        for name, choices in label.attributes.items()
    )
    name = escape_xml(label.name)
    return f"<label><name>{name}</name><type>any</type><attributes>{attributes}</attributes></label>"
