"""Writing an Ultralytics data set."""

from collections.abc import Mapping, Sequence
from functools import partial

import numpy as np

from keytrack.domain.annotations import Header
from keytrack.domain.export_options import ExportOptions
from keytrack.formats.common.box_columns import BoxColumns, group_by_frame
from keytrack.formats.common.bundles import Bundle, Clip
from keytrack.formats.common.json_io import to_json
from keytrack.formats.common.row_formatting import format_rows


def write_bundle(clips: Sequence[Clip], bundle: Bundle, options: ExportOptions) -> None:
    parts = [clip.side_by_frame() for clip in clips]
    sides = {side for part in parts for side in part.values()}
    # Ultralytics insists on a folder for validation.
    folders = {"train": "train", "val": "val" if "val" in sides else "train", "test": "test"}
    listed = "".join(
        f"{key}: images/{side}\n" for key, side in folders.items() if key != "test" or key in sides
    )
    names = "".join(f"  {n}: {to_json(label.name)}\n" for n, label in enumerate(clips[0].header.labels))
    bundle.write("data.yaml", f"{listed}names:\n{names}")
    for clip, part in zip(clips, parts, strict=True):
        for frame, lines in group_by_frame(part, clip.windows, partial(_lines, clip.header)):
            bundle.write(_name("labels/{}.txt", clip, part, frame), b"".join(lines))
        bundle.write_pictures(clip, partial(_name, "images/{}.jpg", clip, part))


def _name(pattern: str, clip: Clip, part: Mapping[int, str], frame: int) -> str:
    return pattern.format(f"{part[frame]}/{clip.name}_{frame:06d}")


def _lines(header: Header, batch: BoxColumns) -> list[bytes]:
    """A line for each box, clipped to the picture. It is empty for one that is outside or ignored."""
    classes = {label.name: number for number, label in enumerate(header.labels)}
    size = np.array([[header.known_video.width], [header.known_video.height]])
    near, far = (batch.top_left / size).clip(0, 1), (batch.bottom_right / size).clip(0, 1)
    columns = [batch.per_track(lambda track: classes[track.label]), *(near + far) / 2, *(far - near)]
    lines = b"".join(format_rows("{} {} {} {} {}\n", columns, decimals=6)).splitlines(keepends=True)
    wanted = (far - near > 1e-6).all(axis=0) & ~batch.is_ignored()
    return [line * is_wanted for line, is_wanted in zip(lines, wanted.tolist(), strict=True)]
