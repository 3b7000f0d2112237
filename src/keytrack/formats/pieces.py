"""Whole tracks out of windows, for the formats that write one track after another."""

import pickle
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain
from tempfile import SpooledTemporaryFile

from keytrack.formats.model import Boxes, FileTrack, Window
from keytrack.formats.timelines import Timeline, without_repeats

SPOOL_BYTES = 2 << 20


def whole_tracks(windows: Iterable[Window]) -> Iterator[FileTrack]:
    with counted_tracks(windows) as (_, tracks):
        yield from tracks


@contextmanager
def counted_tracks(windows: Iterable[Window]) -> Iterator[tuple[int, Iterator[FileTrack]]]:
    """In order of id. Pieces wait on disk, so memory holds one window or one track."""
    offsets = defaultdict(list)
    with SpooledTemporaryFile(SPOOL_BYTES) as spool:
        for piece in chain.from_iterable(windows):
            offsets[piece.id].append(spool.tell())
            pickle.dump(piece, spool)

        def piece_at(offset: int) -> FileTrack:
            spool.seek(offset)
            piece: FileTrack = pickle.load(spool)
            return piece

        yield len(offsets), (joined([piece_at(at) for at in offsets[track]]) for track in sorted(offsets))


def joined(pieces: Sequence[FileTrack]) -> FileTrack:
    """One track from its pieces, which follow each other in time."""
    last_frame = pieces[-1].last_frame

    def timeline(parts: list[Timeline]) -> Timeline:
        changes = parts[0] if len(parts) == 1 else without_repeats(chain.from_iterable(parts))
        is_closed = changes and changes[-1][1] is None and changes[-1][0] > last_frame
        return changes[:-1] if is_closed else changes  # after the last box there is nothing to leak into

    names = dict.fromkeys(name for piece in pieces for name in piece.attributes)
    attributes = {name: timeline([piece.attributes.get(name, ()) for piece in pieces]) for name in names}
    return FileTrack(
        pieces[0].id,
        pieces[0].label,
        Boxes.joined([piece.path for piece in pieces]),
        Boxes.joined([piece.keys for piece in pieces]),
        timeline([piece.outside for piece in pieces]),
        timeline([piece.occluded for piece in pieces]),
        {name: changes for name, changes in attributes.items() if changes},
    )
