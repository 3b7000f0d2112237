"""Splits a file's tracks into segments, each with every box and a few key frames."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from keytrack.domain.anchors import anchored
from keytrack.domain.boxes import Boxes, FileTrack
from keytrack.domain.editable import TrackAndPath, editable
from keytrack.domain.imports import MIN_TOLERANCE, TOLERANCE_SHARE, ImportOptions, SegmentImport, TrackImport
from keytrack.domain.path_codec import path_to_bytes
from keytrack.domain.paths import Origin
from keytrack.domain.tracks import MAX_JOB_BYTES, MAX_TRACKS
from keytrack.errors import BadInput
from keytrack.formats.common.thinning import select_key_frames
from keytrack.infra.db.columns import new_id
from keytrack_tracker.imports.target import CoveredSegment

# With key frames on more of its boxes than this, a track is a model's, and they are thinned like the rest.
MAX_MANUAL_KEY_SHARE = 0.34
MAX_KEPT_ID = 10**9  # Later tracks are numbered on from the highest, in 31 bits.


def split_into_segments(
    tracks: Sequence[FileTrack], covered: Sequence[CoveredSegment], options: ImportOptions, rate: float
) -> Iterator[SegmentImport]:
    """Yields each covered segment's tracks.

    A track has one id in all segments, so a worker is not offered it again from the segment before.
    """
    segments, known = [each.segment for each in covered], [each.known for each in covered]
    starts, stops = np.array([(s.frames.start, s.frames.stop) for s in segments]).T
    present, last_id = defaultdict(list), max((track.id for track in tracks), default=0)
    for track in tracks:
        frames, name = track.path.frames, new_id()
        for index in range(stops.searchsorted(frames[0], "right"), starts.searchsorted(frames[-1], "right")):
            if len(track.path.within(known[index])):
                present[index].append((track, name))
    last_seen: dict[str, tuple[int, int]] = {}  # the segment's number, and the track's last frame in it
    for index, segment in enumerate(segments):
        if len(present[index]) > MAX_TRACKS:
            raise BadInput(
                f"Frames {segment.frames.start} to {segment.frames[-1]} have {len(present[index])} tracks, "
                f"and a segment can hold {MAX_TRACKS}. "
                "If they are a detector's boxes, import them --as detections, which links them into tracks."
            )
        pieces = []
        for track, name in present[index]:
            path = track.path.within(known[index])
            number, frame = last_seen.get(name, (None, 0))
            last_seen[name] = segment.number, int(path.frames[-1])
            follows = number if frame < known[index].start else None
            edited, dense = (
                _thinned(track, name, path, segment.frames, options.tolerance)
                if options.is_work
                else _proposed(track, name, path, segment.frames, rate)
            )
            kept_id = (track.id or last_id + 1) if last_id < MAX_KEPT_ID else None  # Ids count from 1.
            pieces.append(
                TrackImport(track=edited, path=path_to_bytes(dense), follows=follows, number=kept_id)
            )
        if sum(len(piece.track.model_dump_json()) for piece in pieces) > MAX_JOB_BYTES:
            raise BadInput(
                f"Frames {segment.frames.start} to {segment.frames[-1]} have more key frames than the "
                f"{MAX_JOB_BYTES // 10**6} MB that a segment can hold. Raise the tolerance."
            )
        part = None if known[index] == segment.frames else (known[index][0], known[index][-1])
        yield SegmentImport(segment_id=segment.id, pieces=tuple(pieces), known=part)


def _proposed(track: FileTrack, name: str, path: Boxes, frames: range, rate: float) -> TrackAndPath:
    dense = path.as_path(frames, placed=path.frames[:0])
    dense.origin[dense.visible] = Origin.DETECTED
    return anchored(track, name, dense, rate, frames.start)


def _thinned(
    track: FileTrack, name: str, path: Boxes, frames: range, tolerance: float | None
) -> TrackAndPath:
    """`tolerance` is in pixels; None makes it relative to the box."""
    placed = np.isin(path.frames, track.keys.within(frames).frames)
    placed &= len(track.keys) <= MAX_MANUAL_KEY_SHARE * len(track.path)
    side = np.sqrt((path.xyxy[:, 2:] - path.xyxy[:, :2]).prod(axis=1))
    keyed = select_key_frames(
        path, np.maximum(side * TOLERANCE_SHARE, MIN_TOLERANCE) if tolerance is None else tolerance, placed
    )
    return editable(replace(track, path=path, keys=path[keyed].as_keys()), name, frames)
