"""Path format version 1: five numbers a frame, as the database stores them.

The format has no field for a box's origin, so the confidence carries it: exactly 1 for a box that a person
placed, at most 0.99 for a tracked one, and 0 for one that nobody measured. Exports and the REST API
show the same number.
"""

import numpy as np
from numpy.typing import NDArray

from keytrack.domain.extreme_boxes import clamp_extreme_boxes
from keytrack.domain.paths import BoxPath, Origin

_HEADER = b"KTP1"
_RECORD = np.dtype([("box", "<f4", 4), ("confidence", "<f4")])
_PLACED, _HIGHEST_OTHER = np.float32(1), np.float32(0.99)


def encoded_confidence(path: BoxPath) -> NDArray[np.float32]:
    """The (frames,) confidence as it is stored and exported: 1 on placed boxes, and only there."""
    confidence = np.minimum(path.confidence, _HIGHEST_OTHER)
    confidence[path.placed] = _PLACED
    return confidence


def path_to_bytes(path: BoxPath) -> bytes:
    records = np.empty(len(path), _RECORD)
    records["box"], records["confidence"] = path.boxes, encoded_confidence(path)
    return _HEADER + records.tobytes()


def path_from_bytes(blob: bytes) -> BoxPath:
    if not blob.startswith(_HEADER):
        raise ValueError(f"unknown path format {blob[: len(_HEADER)]!r}")
    records = np.frombuffer(blob, _RECORD, offset=len(_HEADER))
    confidence = records["confidence"].copy()
    origin = Origin.of(placed=confidence == _PLACED, confidence=confidence)
    return BoxPath(clamp_extreme_boxes(records["box"].copy()), confidence, origin)


def differing_frames(ours: BoxPath, theirs: BoxPath) -> NDArray[np.bool_]:
    """A (frames,) mask of where two paths of one length would be stored differently."""
    differs = (ours.boxes != theirs.boxes).any(axis=1) | (
        encoded_confidence(ours) != encoded_confidence(theirs)
    )
    return np.asarray(differs & (ours.visible | theirs.visible))
