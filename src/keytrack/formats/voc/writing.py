"""Writing a Pascal VOC data set."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from keytrack.domain.annotations import VideoMetadata
from keytrack.domain.boxes import FileTrack
from keytrack.domain.export_options import ExportOptions
from keytrack.domain.splits import SIDES
from keytrack.domain.timelines import States
from keytrack.formats.common.box_columns import BoxColumns, group_by_frame
from keytrack.formats.common.bundles import Bundle, Clip
from keytrack.formats.common.row_formatting import format_rows
from keytrack.formats.common.xml_io import DECLARATION, escape_xml, format_element

_OBJECT = (
    "<object><name>{}</name><pose>Unspecified</pose><truncated>{}</truncated><difficult>0</difficult>"
    "<occluded>{}</occluded><bndbox><xmin>{}</xmin><ymin>{}</ymin><xmax>{}</xmax><ymax>{}</ymax></bndbox>"
    "<attributes>{}</attributes></object>\n"
)


def write_bundle(clips: Sequence[Clip], bundle: Bundle, options: ExportOptions) -> None:
    listed: dict[str, list[str]] = {part: [] for part in SIDES}
    for clip in clips:
        video, parts = clip.header.known_video, clip.side_by_frame()
        size = format_element("size", width=video.width, height=video.height, depth=3)
        for frame, objects in group_by_frame(parts, clip.windows, partial(_objects, video)):
            name = f"{clip.name}_{frame:06d}"
            head = f"{DECLARATION}<annotation><filename>{name}.jpg</filename>{size}<segmented>0</segmented>\n"
            bundle.write(f"Annotations/{name}.xml", b"".join([head.encode(), *objects, b"</annotation>\n"]))
            listed[parts[frame]].append(f"{name}\n")
        bundle.write_pictures(clip, f"JPEGImages/{clip.name}_{{:06d}}.jpg".format)
    for part, names in listed.items():
        if names:
            bundle.write(f"ImageSets/Main/{part}.txt", "".join(names))
    bundle.write("labelmap.txt", "".join(f"{label.name}:::\n" for label in clips[0].header.labels))


def _objects(video: VideoMetadata, batch: BoxColumns) -> list[bytes]:
    """An <object> for each box, clipped to the picture. It is empty for one that is outside or ignored."""
    size = np.array([[video.width], [video.height]])
    truncated = np.logical_or(*(batch.top_left < 0) | (batch.bottom_right > size))
    near = (np.rint(batch.top_left) + 1).clip(1, size).astype(np.int64)
    far = np.rint(batch.bottom_right).clip(near, size).astype(np.int64)
    names = batch.per_track(lambda track: escape_xml(track.label).encode())
    columns = [names, truncated, batch.occluded, *near, *far, batch.attribute_texts(_attributes)]
    objects = b"".join(format_rows(_OBJECT, columns)).splitlines(keepends=True)
    wanted = np.logical_and(*(batch.top_left < size) & (batch.bottom_right > 0)) & ~batch.is_ignored()
    return [text * is_wanted for text, is_wanted in zip(objects, wanted.tolist(), strict=True)]


def _attributes(track: FileTrack, states: States) -> str:
    values = {**states, "track_id": track.id}
    return "".join(
        format_element("attribute", name=name, value=value)
        for name, value in values.items()
        if value is not None
    )
