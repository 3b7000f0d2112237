"""Writing one Label Studio task."""

from collections.abc import Iterable, Iterator
from typing import IO

import numpy as np

from keytrack.domain.annotations import Header, VideoMetadata
from keytrack.domain.boxes import FileTrack, Window
from keytrack.formats.common.box_columns import track_batches
from keytrack.formats.common.json_io import to_json, write_items
from keytrack.formats.common.row_formatting import format_rows
from keytrack.formats.common.spooling import whole_tracks
from keytrack.formats.common.thinning import EXPORT_TOLERANCE, run_ends, select_key_frames

DEFAULT_RATE = 30.0
_KEY = ',\n{"frame":{},"x":{},"y":{},"width":{},"height":{},"rotation":0,"time":{},"enabled":{}}'


def write(header: Header, windows: Iterable[Window], out: IO[bytes]) -> None:
    video = header.known_video
    task = {"data": {"video": video.name}, "meta": {"unannotated": header.gaps}}
    out.write(f'[{to_json(task)[:-1]},"annotations":[{{"result":['.encode())
    for index, track in enumerate(whole_tracks(windows)):
        value = {
            "labels": [track.label],
            "framesCount": video.frames,
            "duration": video.frames / _rate(video),
        }
        region = {"id": f"track{track.id}", "type": "videorectangle", "from_name": "box", "to_name": "video"}
        out.write(f'{"," * bool(index)}\n{to_json({**region, "value": value})[:-2]},"sequence":['.encode())
        write_items(out, _keys(header, track))
        out.write(b"]}}")
    out.write(b"\n]}]}]\n")


def _rate(video: VideoMetadata) -> float:
    return video.rate or DEFAULT_RATE


def _keys(header: Header, track: FileTrack) -> Iterator[bytes]:
    video = header.known_video
    percent = 100 / np.array([[video.width], [video.height]])
    for batch, next_frame in track_batches(track):
        is_key = select_key_frames(batch.tracks[0].path, EXPORT_TOLERANCE, batch.is_key_frame(), header.every)
        enabled = np.where(run_ends(batch.frames, header.every, next_frame), b"false", b"true")
        frames = batch.frames + 1
        columns = [frames, *batch.top_left * percent, *batch.sizes * percent, frames / _rate(video), enabled]
        yield from format_rows(_KEY, columns, np.flatnonzero(is_key), decimals=6)
