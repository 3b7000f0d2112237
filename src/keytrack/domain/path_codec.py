"""Paths as the database stores them: a header, five numbers a frame, and then an origin for each frame.

Version 1 has no origins, so its confidence carries them: exactly 1 for a box that a person placed, at most
0.99 for a machine's, and 0 for one that nobody measured. Version 2, exports and the REST API keep that rule.
"""

import numpy as np
from numpy.typing import NDArray

from keytrack.domain.extreme_boxes import clamp_extreme_boxes
from keytrack.domain.paths import BoxPath, Origin

_VERSION_1, _VERSION_2 = b"KTP1", b"KTP2"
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
    return _VERSION_2 + records.tobytes() + path.origin.astype(np.uint8).tobytes()


def path_from_bytes(blob: bytes) -> BoxPath:
    version, start = blob[: len(_VERSION_2)], len(_VERSION_2)
    if version not in (_VERSION_1, _VERSION_2):
        raise ValueError(f"unknown path format {version!r}")
    frames = (len(blob) - start) // (_RECORD.itemsize + (version == _VERSION_2))
    records = np.frombuffer(blob, _RECORD, frames, start)
    confidence = records["confidence"].copy()
    if version == _VERSION_2:
        origin = np.frombuffer(blob, np.uint8, frames, start + records.nbytes).copy()
    else:
        origin = Origin.of(placed=confidence == _PLACED, confidence=confidence)
    return BoxPath(clamp_extreme_boxes(records["box"].copy()), confidence, origin)


def differing_frames(ours: BoxPath, theirs: BoxPath) -> NDArray[np.bool_]:
    """A (frames,) mask of where two paths of one length would be exported differently."""
    differs = (ours.boxes != theirs.boxes).any(axis=1) | (
        encoded_confidence(ours) != encoded_confidence(theirs)
    )
    return np.asarray(differs & (ours.visible | theirs.visible))
