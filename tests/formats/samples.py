"""Tracks for the tests of formats and stitching."""

import numpy as np

from keytrack.formats import Annotations, Boxes, FileLabel, FileTrack, Header


def walker(id, frames, x=100.0, y=50.0, speed=0.0, size=(40, 80), label="person", **fields):
    """At `x` on frame 0, and moving right."""
    frames = np.array(frames, np.int64)
    left, top = x + speed * frames, np.full(len(frames), y)
    rows = np.column_stack([left, top, left + size[0], top + size[1], np.ones(len(frames))])
    return FileTrack(id, label, Boxes(frames, rows.astype(np.float32)), **fields)


def keys(boxes):
    return Boxes(np.array(list(boxes), np.int64), np.array(list(boxes.values()), np.float64).reshape(-1, 4))


def annotations(*tracks, **header):
    labels = {}
    for track in tracks:
        labels.setdefault(track.label, {}).update(dict.fromkeys(track.attributes, ()))
    header = {"labels": tuple(FileLabel(*label) for label in labels.items()), **header}
    return Annotations(Header(**header), list(tracks))
