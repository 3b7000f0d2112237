"""Tracks for the tests of formats and stitching."""

from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZIP_DEFLATED, ZipFile

import numpy as np
import pytest

from keytrack import formats
from keytrack.domain.annotations import Annotations, FileLabel, Header
from keytrack.domain.boxes import Boxes, FileTrack
from keytrack.domain.export_options import ExportOptions
from keytrack.domain.read_options import ReadOptions


def walker(id, frames, x=100.0, y=50.0, speed=0.0, size=(40, 80), label="person", **fields):
    """At `x` on frame 0, and moving right."""
    frames = np.array(frames, np.int64)
    left, top = x + speed * frames, np.full(len(frames), y)
    rows = np.column_stack([left, top, left + size[0], top + size[1]])
    return FileTrack(id, label, Boxes.certain(frames, rows.astype(np.float32)), **fields)


def keys(boxes):
    return Boxes.certain(
        np.array(list(boxes), np.int64), np.array(list(boxes.values()), np.float64).reshape(-1, 4)
    )


def annotations(*tracks, **header):
    labels = {}
    for track in tracks:
        labels.setdefault(track.label, {}).update(dict.fromkeys(track.attributes, ()))
    header = {"labels": tuple(FileLabel(*label) for label in labels.items()), **header}
    return Annotations(Header(**header), list(tracks))


def parsed(content, format=None, video=None, **options):
    with TemporaryDirectory() as folder:
        file = Path(folder, "file")
        file.write_bytes(content.encode() if isinstance(content, str) else content)
        return formats.read(file, format, video, options=ReadOptions(**options))[0]


def written(content, format, **options):
    with TemporaryDirectory() as folder:
        formats.write(content, Path(folder, "file"), formats.FORMATS[format], ExportOptions(**options))
        return Path(folder, "file").read_text()


def zipped(path, members):
    with ZipFile(path, "w", ZIP_DEFLATED) as archive:
        for name, text in members.items():
            archive.writestr(name, text)
    return path


def boxes_of(content):
    """By track id and frame."""
    return {
        (track.id, frame): pytest.approx(row, abs=1e-3)
        for track in content.tracks
        for frame, row in zip(track.path.frames.tolist(), track.path.xyxy.tolist(), strict=True)
    }
