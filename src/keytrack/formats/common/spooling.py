"""Joining windows into whole tracks through a temporary file, for formats that are written track by track."""

import pickle
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import chain
from tempfile import SpooledTemporaryFile

from keytrack.domain.boxes import FileTrack, Window, joined

SPOOL_BYTES = 2 << 20


def whole_tracks(windows: Iterable[Window]) -> Iterator[FileTrack]:
    """Each whole track, in order of id."""
    with spool_tracks(windows) as (_, tracks):
        yield from tracks


@contextmanager
def spool_tracks(windows: Iterable[Window]) -> Iterator[tuple[int, Iterator[FileTrack]]]:
    """Yield the number of tracks, and an iterator over them in order of id.

    The pieces are kept on disk, so memory holds only one window or one track.
    """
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
