"""A Pascal VOC data set: an XML file for each picture, in whole pixels that count from 1."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from keytrack.domain.annotations import VideoFacts
from keytrack.domain.boxes import FileTrack
from keytrack.domain.export_options import ExportOptions
from keytrack.domain.timelines import States
from keytrack.formats.decimals import text_rows
from keytrack.formats.markup import DECLARATION, element, escaped
from keytrack.formats.packs import Clip, Pack
from keytrack.formats.sheets import Sheet, on_each_frame
from keytrack.formats.splitting import PARTS, split

_OBJECT = (
    "<object><name>{}</name><pose>Unspecified</pose><truncated>{}</truncated><difficult>0</difficult>"
    "<occluded>{}</occluded><bndbox><xmin>{}</xmin><ymin>{}</ymin><xmax>{}</xmax><ymax>{}</ymax></bndbox>"
    "<attributes>{}</attributes></object>\n"
)


def pack(clips: Sequence[Clip], into: Pack, options: ExportOptions) -> None:
    listed: dict[str, list[str]] = {part: [] for part in PARTS}
    for clip, parts in zip(clips, split(clips, options.validation), strict=True):
        video = clip.header.known_video
        size = element("size", width=video.width, height=video.height, depth=3)
        for frame, objects in on_each_frame(parts, clip.windows, partial(_objects, video)):
            name = f"{clip.name}_{frame:06d}"
            head = f"{DECLARATION}<annotation><filename>{name}.jpg</filename>{size}<segmented>0</segmented>\n"
            into.put(f"Annotations/{name}.xml", b"".join([head.encode(), *objects, b"</annotation>\n"]))
            listed[parts[frame]].append(f"{name}\n")
        into.put_pictures(clip, f"JPEGImages/{clip.name}_{{:06d}}.jpg".format)
    for part, names in listed.items():
        if names:
            into.put(f"ImageSets/Main/{part}.txt", "".join(names))
    into.put("labelmap.txt", "".join(f"{label.name}:::\n" for label in clips[0].header.labels))


def _objects(video: VideoFacts, sheet: Sheet) -> list[bytes]:
    size = np.array([[video.width], [video.height]])
    truncated = np.logical_or(*(sheet.near < 0) | (sheet.far > size))
    near = (np.rint(sheet.near) + 1).clip(1, size).astype(np.int64)
    far = np.rint(sheet.far).clip(near, size).astype(np.int64)
    names = sheet.each(lambda track: escaped(track.label).encode())
    columns = [names, truncated, sheet.occluded, *near, *far, sheet.texts(_attributes)]
    objects = b"".join(text_rows(_OBJECT, columns)).splitlines(keepends=True)
    inside = np.logical_and(*(sheet.near < size) & (sheet.far > 0)).tolist()
    return [text * is_inside for text, is_inside in zip(objects, inside, strict=True)]


def _attributes(track: FileTrack, states: States) -> str:
    said = {**states, "track_id": track.id}
    return "".join(
        element("attribute", name=name, value=value) for name, value in said.items() if value is not None
    )
