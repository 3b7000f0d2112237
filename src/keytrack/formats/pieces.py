"""Whole tracks out of windows, for the formats that write one track after another."""

import pickle
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from tempfile import SpooledTemporaryFile

from keytrack.formats.model import Boxes, FileTrack, Window
from keytrack.formats.timelines import without_repeats

SPOOL_BYTES = 32 << 20


def whole_tracks(windows: Iterable[Window]) -> Iterator[FileTrack]:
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

        for track in sorted(offsets):
            yield joined([piece_at(offset) for offset in offsets[track]])


def joined(pieces: Sequence[FileTrack]) -> FileTrack:
    """One track from its pieces, which follow each other in time."""
    if len(pieces) == 1:
        return pieces[0]
    names = dict.fromkeys(name for piece in pieces for name in piece.attributes)
    attributes = {
        name: without_repeats(c for p in pieces for c in p.attributes.get(name, ())) for name in names
    }
    return FileTrack(
        pieces[0].id,
        pieces[0].label,
        Boxes.joined([piece.path for piece in pieces]),
        Boxes.joined([piece.keys for piece in pieces]),
        without_repeats(chain.from_iterable(piece.outside for piece in pieces)),
        without_repeats(chain.from_iterable(piece.occluded for piece in pieces), before=False),
        {name: timeline for name, timeline in attributes.items() if timeline},
    )
