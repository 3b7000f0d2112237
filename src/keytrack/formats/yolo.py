"""An Ultralytics data set: a line for each box, with its class, centre and size as shares of the picture."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from keytrack.domain.annotations import Header
from keytrack.domain.export_options import ExportOptions
from keytrack.formats.decimals import text_rows
from keytrack.formats.documents import as_json
from keytrack.formats.packs import Clip, Pack
from keytrack.formats.sheets import Sheet, on_each_frame
from keytrack.formats.splitting import split


def pack(clips: Sequence[Clip], into: Pack, options: ExportOptions) -> None:
    parts = split(clips, options.validation)
    validated_on = "val" if any("val" in each.values() for each in parts) else "train"
    names = "".join(f"  {n}: {as_json(label.name)}\n" for n, label in enumerate(clips[0].header.labels))
    into.put("data.yaml", f"train: images/train\nval: images/{validated_on}\nnames:\n{names}")
    for clip, part in zip(clips, parts, strict=True):
        for frame, lines in on_each_frame(part, clip.windows, partial(_lines, clip.header)):
            into.put(_name("labels/{}.txt", clip, part, frame), b"".join(lines))
        into.put_pictures(clip, partial(_name, "images/{}.jpg", clip, part))


def _name(pattern: str, clip: Clip, part: dict[int, str], frame: int) -> str:
    return pattern.format(f"{part[frame]}/{clip.name}_{frame:06d}")


def _lines(header: Header, sheet: Sheet) -> list[bytes]:
    """Boxes are clipped to the picture, and one that lies outside it has no line."""
    classes = {label.name: number for number, label in enumerate(header.labels)}
    size = np.array([[header.known_video.width], [header.known_video.height]])
    near, far = (sheet.near / size).clip(0, 1), (sheet.far / size).clip(0, 1)
    columns = [sheet.each(lambda track: classes[track.label]), *(near + far) / 2, *(far - near)]
    lines = b"".join(text_rows("{} {} {} {} {}\n", columns, decimals=6)).splitlines(keepends=True)
    return [
        line * inside for line, inside in zip(lines, (far - near > 1e-6).all(axis=0).tolist(), strict=True)
    ]
