"""Writing COCO: one file, however many videos."""

from collections.abc import Iterable, Iterator, Sequence
from typing import IO

import numpy as np

from keytrack.domain.annotations import Header
from keytrack.domain.boxes import FileTrack, Window
from keytrack.domain.export_options import ExportOptions
from keytrack.domain.timelines import States
from keytrack.formats.common.box_columns import window_batches
from keytrack.formats.common.bundles import Bundle, Clip
from keytrack.formats.common.json_io import to_json, write_items
from keytrack.formats.common.row_formatting import Column, format_rows
from keytrack.formats.common.rows import RESERVED_ATTRIBUTES

_IMAGE = ',\n{"id":{},"file_name":"{}{}.jpg","width":{},"height":{},"video_id":{},"frame_id":{}}'
_ANNOTATION = (
    ',\n{"id":{},"image_id":{},"video_id":{},"instance_id":{},"category_id":{},"bbox":[{},{},{},{}],'
    '"area":{},"iscrowd":{},"segmentation":[],"attributes":{"track_id":{},"occluded":{},"keyframe":{}{}}}'
)
_BOOLEANS = np.array([b"false", b"true"])


def write(header: Header, windows: Iterable[Window], out: IO[bytes]) -> None:
    """Write one video. Its images are named as `keytrack frames` names them."""
    _write([Clip("", header, windows)], out)


def write_bundle(clips: Sequence[Clip], bundle: Bundle, options: ExportOptions) -> None:
    with bundle.open("annotations/instances_default.json") as out:
        _write(clips, out)
    if not options.pictures:
        bundle.write("images/default/.keep", "")  # Datumaro and CVAT insist on the folder.
    for clip in clips:
        bundle.write_pictures(clip, f"images/default/{clip.name}/{{:06d}}.jpg".format)


def _write(clips: Sequence[Clip], out: IO[bytes]) -> None:
    classes = {label.name: number for number, label in enumerate(clips[0].header.labels, 1)}
    videos = [clip.header.known_video for clip in clips]
    head = {
        "info": {},
        "licenses": [],
        "categories": [{"id": number, "name": name, "supercategory": ""} for name, number in classes.items()],
        "videos": [
            {"id": number, "name": video.name, "width": video.width, "height": video.height}
            for number, video in enumerate(videos, 1)
        ],
    }
    first_images = np.cumsum([1, *(video.frames for video in videos)]).tolist()
    out.write(f'{to_json(head)[:-1]},\n"images":['.encode())
    write_items(out, _images(clips, first_images))
    out.write(b'\n],\n"annotations":[')
    write_items(out, _annotations(clips, first_images, classes))
    out.write(b"\n]}\n")


def _images(clips: Sequence[Clip], first_images: Sequence[int]) -> Iterator[bytes]:
    for index, clip in enumerate(clips):
        frames, video = clip.header.annotated_frames(), clip.header.known_video
        folder = f"{clip.name}/".lstrip("/").encode()
        for some in np.array_split(frames, len(frames) // 100_000 + 1) if len(frames) else ():
            names = np.strings.zfill(some.astype("S10"), 6)
            ids = some + first_images[index]
            yield from format_rows(_IMAGE, [ids, folder, names, video.width, video.height, index + 1, some])


def _annotations(
    clips: Sequence[Clip], first_images: Sequence[int], classes: dict[str, int]
) -> Iterator[bytes]:
    """An instance_id is unique in the file, and a track_id is the one that the track has in its video."""
    written = instances = 0
    for index, clip in enumerate(clips):
        frames, before = np.append(clip.header.annotated_frames(), 2**62), instances
        for batch in window_batches(clip.windows):
            order = batch.frame_order()
            order = order[(frames[frames.searchsorted(batch.frames)] == batch.frames)[order]]
            ids = np.zeros(len(batch.frames), np.int64)
            ids[order] = written + 1 + np.arange(len(order))
            columns: list[Column] = [
                ids,
                batch.frames + first_images[index],
                index + 1,
                batch.ids + before,
                batch.per_track(lambda track: classes[track.label]),
                *batch.top_left,
                *batch.sizes,
                batch.sizes[0] * batch.sizes[1],
                batch.is_ignored(),
                batch.ids,
                _BOOLEANS.take(batch.occluded),
                _BOOLEANS.take(batch.is_key_frame()),
                batch.attribute_texts(_attributes),
            ]
            yield from format_rows(_ANNOTATION, columns, order)
            written, instances = written + len(order), max(instances, before + int(batch.ids.max()) + 1)


def _attributes(_: FileTrack, states: States) -> str:
    values = {
        name: state for name, state in states.items() if state is not None and name not in RESERVED_ATTRIBUTES
    }
    return f",{to_json(values)[1:-1]}" if values else ""
