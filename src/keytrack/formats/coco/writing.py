"""Writing COCO: one file however many videos, or one for each side of a split."""

import shutil
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from functools import partial
from tempfile import TemporaryFile
from typing import IO

import numpy as np
from numpy.typing import NDArray

from keytrack.domain.annotations import Header
from keytrack.domain.boxes import FileTrack, Window
from keytrack.domain.export_options import ExportOptions
from keytrack.domain.timelines import States, isin_sorted
from keytrack.formats.common.box_columns import window_batches
from keytrack.formats.common.bundles import Bundle, Clip
from keytrack.formats.common.json_io import to_json, write_items
from keytrack.formats.common.row_formatting import Column, format_rows
from keytrack.formats.common.rows import RESERVED_ATTRIBUTES

_IMAGE = ',\n{"id":{},"file_name":"{}{}.jpg","width":{},"height":{},"video_id":{},"frame_id":{}}'
# CVAT keeps only the boxes whose `keyframe` is true, so `placed` tells those that a person placed.
_ANNOTATION = (
    ',\n{"id":{},"image_id":{},"video_id":{},"instance_id":{},"category_id":{},"bbox":[{},{},{},{}],'
    '"area":{},"iscrowd":{},"segmentation":[],"placed":{},'
    '"attributes":{"track_id":{},"occluded":{},"keyframe":true{}}}'
)
_UNSPLIT = "default"
_BOOLEANS = np.array([b"false", b"true"])


def write(header: Header, windows: Iterable[Window], out: IO[bytes]) -> None:
    """Write one video. Its images are named as `keytrack frames` names them."""
    _write([Clip("", header, windows)], {_UNSPLIT: out})


def write_bundle(clips: Sequence[Clip], bundle: Bundle, options: ExportOptions) -> None:
    name = "annotations/instances_{}.json".format
    if not clips[0].split:
        parts = [_UNSPLIT]
        with bundle.open(name(_UNSPLIT)) as out:
            _write(clips, {_UNSPLIT: out})
    else:  # The tracks pass by once, and a bundle has one file open at a time.
        parts = list(dict.fromkeys(part for clip in clips for part in _frames_by_part(clip))) or ["train"]
        with ExitStack() as stack:
            files = {part: stack.enter_context(TemporaryFile()) for part in parts}
            _write(clips, files)
            for part, file in files.items():
                file.seek(0)
                with bundle.open(name(part)) as out:
                    shutil.copyfileobj(file, out)
    for part in () if options.pictures else parts:
        bundle.write(f"images/{part}/.keep", "")  # Datumaro and CVAT insist on the folder.
    for clip in clips:
        bundle.write_pictures(clip, partial(_picture_name, clip.name, _frames_by_part(clip)))


def _picture_name(video: str, parts: Mapping[str, NDArray[np.int64]], frame: int) -> str:
    part = next(part for part, frames in parts.items() if isin_sorted(np.array([frame]), frames)[0])
    return f"images/{part}/{video}/{frame:06d}.jpg"


def _frames_by_part(clip: Clip) -> dict[str, NDArray[np.int64]]:
    return dict(clip.frames_by_side().items()) if clip.split else {_UNSPLIT: clip.header.annotated_frames()}


def _write(clips: Sequence[Clip], outs: Mapping[str, IO[bytes]]) -> None:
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
    for part, out in outs.items():
        out.write(f'{to_json(head)[:-1]},\n"images":['.encode())
        write_items(out, _images(clips, first_images, part))
        out.write(b'\n],\n"annotations":[')
    begun = set()
    for part, text in _annotations(clips, first_images, classes):
        outs[part].write(text if part in begun else text[1:])  # The first has no comma in front.
        begun.add(part)
    for out in outs.values():
        out.write(b"\n]}\n")


def _images(clips: Sequence[Clip], first_images: Sequence[int], part: str) -> Iterator[bytes]:
    for index, clip in enumerate(clips):
        frames, video = _frames_by_part(clip).get(part, np.empty(0, np.int64)), clip.header.known_video
        folder = f"{clip.name}/".lstrip("/").encode()
        for some in np.array_split(frames, len(frames) // 100_000 + 1) if len(frames) else ():
            names = np.strings.zfill(some.astype("S10"), 6)
            ids = some + first_images[index]
            yield from format_rows(_IMAGE, [ids, folder, names, video.width, video.height, index + 1, some])


def _annotations(
    clips: Sequence[Clip], first_images: Sequence[int], classes: dict[str, int]
) -> Iterator[tuple[str, bytes]]:
    """An instance_id is unique in the set, and a track_id is the one that the track has in its video."""
    written = instances = 0
    for index, clip in enumerate(clips):
        parts, before = _frames_by_part(clip), instances
        for batch in window_batches(clip.windows):
            order, ids = batch.frame_order(), np.zeros(len(batch.frames), np.int64)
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
                _BOOLEANS.take(batch.is_key_frame()),
                batch.ids,
                _BOOLEANS.take(batch.occluded),
                batch.attribute_texts(_attributes),
            ]
            for part, frames in parts.items():
                own = order[isin_sorted(batch.frames, frames)[order]]
                ids[own] = written + 1 + np.arange(len(own))
                yield from ((part, text) for text in format_rows(_ANNOTATION, columns, own))
                written += len(own)
            instances = max(instances, before + int(batch.ids.max()) + 1)


def _attributes(_: FileTrack, states: States) -> str:
    values = {
        name: state for name, state in states.items() if state is not None and name not in RESERVED_ATTRIBUTES
    }
    return f",{to_json(values)[1:-1]}" if values else ""
