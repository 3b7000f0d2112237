"""Writing COCO: one file, however many videos."""

from collections.abc import Iterable, Iterator, Sequence
from typing import IO

import numpy as np

from keytrack.domain.annotations import Header
from keytrack.domain.boxes import FileTrack, Window
from keytrack.domain.export_options import ExportOptions
from keytrack.domain.timelines import States
from keytrack.formats.coco.reading import RESERVED
from keytrack.formats.decimals import Column, text_rows
from keytrack.formats.documents import as_json, write_list
from keytrack.formats.packs import Clip, Pack
from keytrack.formats.sheets import sheets

_IMAGE = ',\n{"id":{},"file_name":"{}{}.jpg","width":{},"height":{},"video_id":{},"frame_id":{}}'
_ANNOTATION = (
    ',\n{"id":{},"image_id":{},"video_id":{},"instance_id":{},"category_id":{},"bbox":[{},{},{},{}],'
    '"area":{},"iscrowd":0,"segmentation":[],"attributes":{"track_id":{},"occluded":{},"keyframe":{}{}}}'
)
_TRUTH = np.array([b"false", b"true"])


def write(header: Header, windows: Iterable[Window], out: IO[bytes]) -> None:
    """Its pictures are named as `keytrack frames` names them."""
    _write([Clip("", header, windows)], out)


def pack(clips: Sequence[Clip], into: Pack, options: ExportOptions) -> None:
    with into.open("annotations/instances_default.json") as out:
        _write(clips, out)
    if not options.pictures:
        into.put("images/default/.keep", "")  # Datumaro and CVAT insist on the folder.
    for clip in clips:
        into.put_pictures(clip, f"images/default/{clip.name}/{{:06d}}.jpg".format)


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
    out.write(f'{as_json(head)[:-1]},\n"images":['.encode())
    write_list(out, _images(clips, first_images))
    out.write(b'\n],\n"annotations":[')
    write_list(out, _annotations(clips, first_images, classes))
    out.write(b"\n]}\n")


def _images(clips: Sequence[Clip], first_images: Sequence[int]) -> Iterator[bytes]:
    for place, clip in enumerate(clips):
        frames, video = clip.header.annotated(), clip.header.known_video
        folder = f"{clip.name}/".lstrip("/").encode()
        for some in np.array_split(frames, len(frames) // 100_000 + 1) if len(frames) else ():
            names = np.strings.zfill(some.astype("S10"), 6)
            ids = some + first_images[place]
            yield from text_rows(_IMAGE, [ids, folder, names, video.width, video.height, place + 1, some])


def _annotations(
    clips: Sequence[Clip], first_images: Sequence[int], classes: dict[str, int]
) -> Iterator[bytes]:
    """An instance_id is unique in the file, and a track_id is the one that the track has in its video."""
    written = instances = 0
    for place, clip in enumerate(clips):
        frames, before = np.append(clip.header.annotated(), 2**62), instances
        for sheet in sheets(clip.windows):
            order = sheet.by_frame()
            order = order[(frames[frames.searchsorted(sheet.frames)] == sheet.frames)[order]]
            ids = np.zeros(len(sheet.frames), np.int64)
            ids[order] = written + 1 + np.arange(len(order))
            columns: list[Column] = [
                ids,
                sheet.frames + first_images[place],
                place + 1,
                sheet.ids + before,
                sheet.each(lambda track: classes[track.label]),
                *sheet.near,
                *sheet.sides,
                sheet.sides[0] * sheet.sides[1],
                sheet.ids,
                _TRUTH.take(sheet.occluded),
                _TRUTH.take(sheet.keyed()),
                sheet.texts(_attributes),
            ]
            yield from text_rows(_ANNOTATION, columns, order)
            written, instances = written + len(order), max(instances, before + int(sheet.ids.max()) + 1)


def _attributes(_: FileTrack, states: States) -> str:
    said = {name: state for name, state in states.items() if state is not None and name not in RESERVED}
    return f",{as_json(said)[1:-1]}" if said else ""
